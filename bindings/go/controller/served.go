package controller

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"
)

// servedKinds is one reading of the API server's discovery. A RESTMapper would read it again, under a lock, for every
// kind that it does not know, and whoever writes an autoscaler can name any number of those.
type servedKinds struct {
	versions map[schema.GroupKind][]string
	// unknown has the groups whose own API server did not answer.
	unknown map[string]error
}

func discover(from discovery.DiscoveryInterface) (servedKinds, error) {
	served := servedKinds{versions: map[schema.GroupKind][]string{}, unknown: map[string]error{}}
	_, lists, err := from.ServerGroupsAndResources()
	failed, isPartial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !isPartial {
		return served, fmt.Errorf("discover the served kinds: %w", err)
	}
	for groupVersion, err := range failed {
		served.unknown[groupVersion.Group] = err
	}
	for _, list := range lists {
		for _, resource := range list.APIResources {
			if kind := schema.FromAPIVersionAndKind(list.GroupVersion, resource.Kind); !strings.Contains(resource.Name, "/") {
				served.versions[kind.GroupKind()] = append(served.versions[kind.GroupKind()], kind.Version)
			}
		}
	}
	return served, nil
}

// versionOf returns the wanted version if it is served, or else the newest, or "" for a kind that is absent.
func (s servedKinds) versionOf(kind schema.GroupKind, wanted string) (string, error) {
	switch versions := s.versions[kind]; {
	case slices.Contains(versions, wanted):
		return wanted, nil
	case len(versions) > 0:
		return slices.MaxFunc(versions, version.CompareKubeAwareVersionStrings), nil
	}
	return "", s.unknown[kind.Group]
}
