//! Ottoscalr's recommendations and controllers.

mod cluster;
mod controllers;
mod properties;
mod recommend;
