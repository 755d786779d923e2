package rule

providers := {"aws", "azure", "gcp", "openstack"}

deny contains message if {
	input.object.spec.provider.type in providers
	some old in input.oldObject.spec.provider.workers
	some pool in input.object.spec.provider.workers
	pool.name == old.name
	array.slice(object.get(pool, "zones", []), 0, count(old.zones)) != old.zones
	message := sprintf("pool %s must keep its zones in order, and only append", [pool.name])
}
