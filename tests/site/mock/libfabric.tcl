#%Module
module-whatis "Description: A mock of Cray's libfabric: the host's"

prepend-path LD_LIBRARY_PATH @SITE@/cray/libfabric/lib64
prepend-path PKG_CONFIG_PATH @SITE@/cray/libfabric/lib64/pkgconfig
