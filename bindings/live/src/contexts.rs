//! The contexts of a kubeconfig, and all that the core wants from one of them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use kube::Config;
use kube::config::Kubeconfig;
use reckon_core::api::{self, InventoryAnswer, InventoryRequest, TakenInventory};

use crate::cluster::Cluster;
use crate::error::{Error, Result};
use crate::server::Server;

/// A kubeconfig, found and merged as kubectl does.
pub struct Contexts {
    /// Absent in a pod that has none, where its service account serves.
    kubeconfig: Option<Kubeconfig>,
    timeout: Option<Duration>,
}

/// One cluster, with the credentials for it. Nothing has been sent yet.
#[derive(Clone)]
pub struct Context {
    name: String,
    config: Config,
    timeout: Option<Duration>,
}

impl Contexts {
    /// From `path`, else the files in `KUBECONFIG`, else `~/.kube/config`. `timeout` limits each request.
    pub fn read(path: Option<&Path>, timeout: Option<Duration>) -> Result<Self> {
        let listed = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let usual: Vec<PathBuf> = match listed {
            Some(list) => env::split_paths(&list).collect(),
            None => env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
        };
        let paths: Vec<_> =
            path.map_or_else(|| usual.iter().map(|it| &**it).filter(|it| it.exists()).collect(), |it| vec![it]);
        let mut kubeconfig = None::<Kubeconfig>;
        for path in paths {
            let merged = Kubeconfig::read_from(path).and_then(|mut next| {
                // kubectl writes an empty one where there is none.
                next.current_context.take_if(|name| name.is_empty());
                kubeconfig.take().unwrap_or_default().merge(next)
            });
            kubeconfig = Some(merged.map_err(|error| Error::from(error).at(path.display()))?);
        }
        if kubeconfig.is_none() && env::var_os("KUBERNETES_SERVICE_HOST").is_none() {
            let looked: Vec<_> = usual.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::new(format_args!("there is no kubeconfig at {}", looked.join(" or "))));
        }
        Ok(Self { kubeconfig, timeout })
    }

    /// The one of this name, or the current one.
    pub fn context(&self, name: Option<&str>) -> Result<Context> {
        let Some(kubeconfig) = &self.kubeconfig else {
            return match name {
                Some(_) => Err(Error::new("there is no kubeconfig")),
                None => Ok(self.named("of this pod", Config::incluster().map_err(Error::new)?)),
            };
        };
        let known = || kubeconfig.contexts.iter().map(|context| context.name.as_str());
        let refuse = |cause: &str| {
            let (some, more) = (known().take(10).collect::<Vec<_>>(), if known().count() > 10 { ", …" } else { "" });
            Error::new(format_args!("{cause}; it has [{}{more}]", some.join(", ")))
        };
        let name = name.or(kubeconfig.current_context.as_deref()).filter(|name| !name.is_empty());
        let name = name.ok_or_else(|| refuse("the kubeconfig has no current context"))?;
        if known().all(|known| known != name) {
            return Err(refuse(&format!("the kubeconfig has no context {name:?}")));
        }
        let config = Config::try_from(Kubeconfig { current_context: Some(name.into()), ..kubeconfig.clone() });
        Ok(self.named(name, config.map_err(|error| Error::from(error).at(format_args!("context {name}")))?))
    }

    fn named(&self, name: &str, config: Config) -> Context {
        Context { name: name.into(), config, timeout: self.timeout }
    }
}

impl Context {
    /// As the kubeconfig has it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The one that kubectl would use.
    pub fn namespace(&self) -> &str {
        &self.config.default_namespace
    }

    /// Runs the core's queries until it has no more. `elsewhere` gives the context of another cluster that a query
    /// names, or says why there is none. `count` hears of the objects as they come.
    ///
    /// It is an error if this cluster cannot be reached. Of another, that only makes its objects unknown.
    pub fn take_inventory(
        &self,
        mut request: InventoryRequest,
        elsewhere: impl Fn(&str) -> Result<Self, String>,
        count: impl Fn(usize) + Sync,
    ) -> Result<TakenInventory> {
        let (mut own, mut others) = (self.connect()?, BTreeMap::new());
        loop {
            let taken = api::take_inventory(&request)?;
            if taken.queries.is_empty() {
                return Ok(taken);
            }
            for queries in taken.queries.chunk_by(|a, b| a.query.cluster == b.query.cluster) {
                let Some(name) = queries.first().and_then(|first| first.query.cluster.clone()) else {
                    request.answers.extend(own.answer(queries, &count)?);
                    continue;
                };
                let other =
                    others.entry(name).or_insert_with_key(|name| elsewhere(name).map_err(Error::new)?.connect());
                match other.as_mut().map_err(|error| error.clone()).and_then(|other| other.answer(queries, &count)) {
                    Ok(answers) => request.answers.extend(answers),
                    Err(error) => request
                        .answers
                        .extend(queries.iter().map(|it| InventoryAnswer::failed(it.query.clone(), error.to_string()))),
                }
            }
        }
    }

    fn connect(&self) -> Result<Cluster> {
        let mut config = self.config.clone();
        // kube would send the line break at the file's end.
        if let Some(path) = config.auth_info.token_file.take() {
            let token = fs::read_to_string(&path).map_err(|error| Error::new(error).at(&path))?;
            config.auth_info.token = Some(token.trim().into());
        }
        Cluster::new(Server::new(config, self.timeout)?)
    }
}
