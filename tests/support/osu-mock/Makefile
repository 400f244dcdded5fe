include config.mk

PROGRAMS = startup/osu_hello pt2pt/osu_latency pt2pt/osu_bw pt2pt/osu_bibw \
	collective/osu_bcast collective/osu_allreduce collective/osu_alltoall \
	one-sided/osu_put_latency one-sided/osu_get_latency one-sided/osu_put_bw

mock: mock.c

install: mock
	for program in $(PROGRAMS); do \
		install -D mock $(prefix)/libexec/osu-micro-benchmarks/mpi/$$program; \
	done
