//! The command against a real kube-apiserver and etcd on loopback, with the real kubectl beside it.

mod api_server;
mod commands;
mod examples;
mod faults;
mod proxy;
mod rights;
