//! Fuzzes [`rp_fuzz::model`].

#![cfg_attr(fuzzing, no_main)]

rp_fuzz::target!(model);
