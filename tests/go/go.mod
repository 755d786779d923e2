module reckon/tests

go 1.25.0

require (
	github.com/robfig/cron/v3 v3.0.1
	reckon v0.0.0
	sigs.k8s.io/yaml v1.6.0
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	go.yaml.in/yaml/v2 v2.4.2 // indirect
	golang.org/x/sys v0.44.0 // indirect
)

replace reckon => ../../bindings/go
