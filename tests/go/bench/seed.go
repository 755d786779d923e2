package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"sigs.k8s.io/yaml"
)

const namespace = "shoot--shop--prod"

// A layout is one way to write objects into a dump.
type layout struct {
	name                  string
	start, separator, end string
	write                 func(object any) []byte
}

var (
	indentedJSON = layout{"JSON as kubectl prints it", `{"apiVersion": "v1", "items": [`, ",", `], "kind": "List"}`, func(object any) []byte {
		return append([]byte("\n        "), must(json.MarshalIndent(object, "        ", "    "))...)
	}}
	compactJSON = layout{"compact JSON", `{"apiVersion":"v1","kind":"List","items":[`, ",", "]}", func(object any) []byte {
		return must(json.Marshal(object))
	}}
	yamlList = layout{"YAML as kubectl prints it", "apiVersion: v1\nitems:\n", "", "kind: List", func(object any) []byte {
		return must(yaml.Marshal([]any{object}))
	}}
	yamlDocuments = layout{"YAML documents", "", "---\n", "", func(object any) []byte { return must(yaml.Marshal(object)) }}
)

// writeSeed repeats one shoot's Cluster, Worker and MachineDeployments, and returns the file's size.
func (l layout) writeSeed(path string, workers int) int64 {
	var request struct{ Objects []map[string]any }
	must(0, json.Unmarshal(must(os.ReadFile("../install/request.json")), &request))
	var shoot []string
	for _, object := range request.Objects {
		// What an API server gives every object.
		maps.Copy(object["metadata"].(map[string]any), map[string]any{
			"uid": "7f1c2a9e-53b0-4d6a-9c41-0e8b6d2f5a17", "creationTimestamp": "2026-03-02T09:00:00Z", "resourceVersion": "48211907",
		})
		shoot = append(shoot, string(l.write(object)))
	}
	file := must(os.Create(path))
	out := bufio.NewWriter(file)
	separator := l.start
	for number := range workers {
		for _, object := range shoot {
			fmt.Fprint(out, separator, strings.ReplaceAll(object, namespace, fmt.Sprint(namespace, number)))
			separator = l.separator
		}
	}
	fmt.Fprintln(out, l.end)
	must(0, out.Flush())
	must(0, file.Close())
	return must(os.Stat(path)).Size()
}
