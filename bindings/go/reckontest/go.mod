module reckon/reckontest

go 1.25.0

require (
	github.com/aymanbagabas/go-udiff v0.4.2
	go.yaml.in/yaml/v2 v2.4.2
	reckon v0.0.0
	sigs.k8s.io/yaml v1.6.0
)

require (
	github.com/tetratelabs/wazero v1.12.0 // indirect
	golang.org/x/sys v0.44.0 // indirect
)

replace reckon => ../
