//! Fuzzes [`rp_fuzz::libsvm`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(libsvm);
