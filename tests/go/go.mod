module reckon/tests

go 1.25.0

require (
	github.com/robfig/cron/v3 v3.0.1
	reckon v0.0.0
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
)

replace reckon => ../../bindings/go
