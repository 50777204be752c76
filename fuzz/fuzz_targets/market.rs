//! Fuzzes [`rp_fuzz::market`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(market);
