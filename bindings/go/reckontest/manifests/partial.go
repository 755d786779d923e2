package manifests

import (
	"errors"
	"regexp"
	"slices"
	"strings"
)

// commandError matches how kubectl, git, Helm and kustomize begin their errors.
var commandError = regexp.MustCompile(`(?m)^([Ee]rror: |fatal: |Error from server|Unable to connect to the server|The connection to the server)`)

// refuseLeftovers finds what a failed command leaves in a file.
func refuseLeftovers(text []byte) error {
	if strings.TrimSpace(string(text)) == "" {
		return errors.New("is empty, as after a command that failed; if that is meant, put a comment in it")
	} else if commandError.Match(text) {
		return errors.New("has a command's error message instead of objects")
	}
	return nil
}

// refusePartial finds a value that stands for more objects than it holds.
func refusePartial(object map[string]any) error {
	version, _ := object["apiVersion"].(string)
	metadata, _ := object["metadata"].(map[string]any)
	token, _ := metadata["continue"].(string)
	_, hasItems := object["items"]
	switch {
	case object["kind"] == nil && version != "" && object["name"] == nil, object["kind"] == "List" && !hasItems:
		return errors.New("is cut short, or lacks its kind")
	case hasItems && token != "":
		return errors.New("is one page of a longer List; get it with kubectl, which joins the pages")
	case strings.HasPrefix(version, "kustomize.config.k8s.io/") && changesObjects(object):
		return errors.New("is a kustomization; render it first, with kubectl kustomize")
	}
	return nil
}

// changesObjects is false for a kustomization that only gathers the files of its folder.
func changesObjects(kustomization map[string]any) bool {
	resources, _ := kustomization["resources"].([]any)
	isElsewhere := func(resource any) bool {
		path, _ := resource.(string)
		return strings.HasPrefix(path, "..") || strings.Contains(path, "://")
	}
	fields := []string{"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "replicas", "components", "helmCharts"}
	return slices.ContainsFunc(resources, isElsewhere) ||
		slices.ContainsFunc(fields, func(field string) bool { return kustomization[field] != nil })
}
