//! One build, from the manifest to the files on disk.
