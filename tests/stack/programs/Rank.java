// Calls MPI through a native library, and then triggers null checks, which the JVM implements with SIGSEGV.
public class Rank {
    static native int start();

    static native int finish();

    static int[] nullArray;

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        int rank = start(), caught = 0;
        for (int i = 0; i < 1000; i++) {
            try {
                nullArray[0] = i;
            } catch (NullPointerException expected) {
                caught++;
            }
        }
        System.out.println("rank " + rank + " caught " + caught);
        System.exit(finish());
    }
}
