#%Module
module-whatis "Description: A mock that only has the name of a Cray module"
