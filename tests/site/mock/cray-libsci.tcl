#%Module
module-whatis "Description: A mock of Cray LibSci, with one function"

setenv CRAY_LIBSCI_PREFIX_DIR @SITE@/cray/libsci
prepend-path CRAY_LD_LIBRARY_PATH @SITE@/cray/libsci/lib
prepend-path PE_PKGCONFIG_LIBS libsci

# A Cray has its default libraries in ld.so.conf, which a test cannot change.
prepend-path LD_LIBRARY_PATH @SITE@/cray/libsci/lib
