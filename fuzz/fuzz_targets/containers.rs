//! Fuzzes [`rp_fuzz::containers`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(containers);
