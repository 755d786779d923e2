//! Ottoscalr's recommendations and controllers, and Kubernetes' own autoscaler.

mod cluster;
mod controllers;
mod kubernetes;
mod properties;
mod recommend;
