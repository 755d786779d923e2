package controller

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"reckon"
)

var secretKind = corev1.SchemeGroupVersion.WithKind("Secret")

// A loader runs the core's queries. It reads unstructured objects: typed ones lose their kind, and the fields that
// their Go type lacks.
type loader struct {
	home    cluster.Cluster
	options Options
	// watched has the caches of some watches, which answer even without CachedReads.
	watched map[query]client.Reader
	// target is what other clusters are relative to.
	target reckon.Target
}

// load runs the queries that ask gives until none is new. What they find goes into the objects of ask's request.
func (l loader) load(
	ctx context.Context, into *[]reckon.Object, ask func() (reckon.Reads, error),
) (objects []*unstructured.Unstructured, err error) {
	err = gather(ask, func(queries []reckon.Query) ([]answer, error) {
		answers := make([]answer, len(queries))
		for i, given := range queries {
			q := queryOf(given)
			found, err := l.run(ctx, q)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w", q.identity, err)
			}
			answers[i] = answer{given, found}
		}
		return answers, nil
	}, func(object *unstructured.Unstructured) error {
		objects, *into = append(objects, object), append(*into, object)
		return nil
	})
	return objects, err
}

// An answer is what a query has found.
type answer struct {
	query   reckon.Query
	objects []*unstructured.Unstructured
}

// gather runs the new queries that ask gives, and passes each object to keep once, until they find nothing more.
func gather(
	ask func() (reckon.Reads, error), run func([]reckon.Query) ([]answer, error),
	keep func(*unstructured.Unstructured) error,
) error {
	asked, found := map[query]bool{}, map[identity]bool{}
	for known := -1; known < len(found); {
		known = len(found)
		reads, err := ask()
		if err != nil {
			return err
		}
		queries := slices.DeleteFunc(reads.Queries, func(given reckon.Query) bool { return asked[queryOf(given)] })
		answers, err := run(queries)
		if err != nil {
			return err
		}
		for _, answer := range answers {
			asked[queryOf(answer.query)] = true
			for _, object := range answer.objects {
				// Queries overlap, and the core takes each object once.
				if id := identify(answer.query.Cluster, object); !found[id] {
					found[id] = true
					if err := keep(object); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (l loader) run(ctx context.Context, q query) ([]*unstructured.Unstructured, error) {
	reader, mapper := l.home.GetAPIReader(), l.home.GetRESTMapper()
	switch {
	case q.cluster != "":
		other, err := otherCluster(ctx, l.options.Clusters, q.cluster, l.target)
		if err != nil {
			return nil, err
		}
		reader, mapper = other, other.RESTMapper()
	case q.fields != "" || q.gvk() == secretKind:
		// A cache would need an index for the field, or the right to watch every Secret.
	case l.options.CachedReads:
		reader = l.home.GetCache()
	default:
		reader = cmp.Or(l.watched[q.whole("")], l.watched[q.whole(q.namespace)], reader)
	}
	if served, err := isServed(mapper, q.gvk()); !served {
		return nil, err
	}
	return read(ctx, reader, q)
}

// isServed is false for a kind whose CRD is absent, which therefore has no objects. A kind that is served only in
// other versions may have some, and is an error.
func isServed(mapper meta.RESTMapper, kind schema.GroupVersionKind) (bool, error) {
	_, err := mapper.RESTMapping(kind.GroupKind(), kind.Version)
	if !meta.IsNoMatchError(err) {
		return err == nil, err
	}
	other, err := mapper.RESTMapping(kind.GroupKind())
	switch {
	case meta.IsNoMatchError(err):
		return false, nil
	case err != nil:
		return false, err
	}
	return false, fmt.Errorf("%s is served as %s, not as %s", kind.GroupKind(), other.Resource.Version, kind.Version)
}

func read(ctx context.Context, reader client.Reader, q query) ([]*unstructured.Unstructured, error) {
	if q.name != "" {
		return get(ctx, reader, q)
	}
	return list(ctx, reader, q)
}

func get(ctx context.Context, reader client.Reader, q query) ([]*unstructured.Unstructured, error) {
	var object client.Object = empty(q.gvk())
	if q.gvk() == secretKind {
		object = &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
	}
	if err := reader.Get(ctx, client.ObjectKey{Namespace: q.namespace, Name: q.name}, object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	found, err := asRead(object)
	return []*unstructured.Unstructured{found}, err
}

func list(ctx context.Context, reader client.Reader, q query) (found []*unstructured.Unstructured, err error) {
	options := &client.ListOptions{Namespace: q.namespace}
	if options.LabelSelector, err = labels.Parse(q.labels); err != nil {
		return nil, err
	}
	if q.fields != "" {
		if options.FieldSelector, err = fields.ParseSelector(q.fields); err != nil {
			return nil, err
		}
	}
	var items client.ObjectList = &unstructured.UnstructuredList{}
	if q.gvk() == secretKind {
		items = &metav1.PartialObjectMetadataList{}
	}
	items.GetObjectKind().SetGroupVersionKind(q.gvk().GroupVersion().WithKind(q.kind.Kind + "List"))
	if err := reader.List(ctx, items, options); err != nil {
		return nil, err
	}
	err = meta.EachListItem(items, func(item runtime.Object) error {
		object, err := asRead(item)
		found = append(found, object)
		return err
	})
	return found, err
}

// asRead returns an unstructured object as it is, and makes one of a Secret's metadata.
func asRead(object runtime.Object) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	read := &unstructured.Unstructured{Object: content}
	if _, isSecret := object.(*metav1.PartialObjectMetadata); isSecret {
		read.SetGroupVersionKind(secretKind)
		// kubectl keeps a copy of the data there.
		unstructured.RemoveNestedField(read.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	}
	return read, err
}

func empty(kind schema.GroupVersionKind) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(kind)
	return object
}

// identity names one object, whatever its API version, or with an empty name a list.
type identity struct {
	cluster         string
	kind            schema.GroupKind
	namespace, name string
}

func identify(cluster *string, object *unstructured.Unstructured) identity {
	return identity{ptr.Deref(cluster, ""), object.GroupVersionKind().GroupKind(), object.GetNamespace(), object.GetName()}
}

func (id identity) String() string {
	text := id.kind.String()
	if id.name != "" {
		text += " " + path.Join(id.namespace, id.name)
	} else if id.namespace != "" {
		text += " in " + id.namespace
	}
	if id.cluster != "" {
		text += " of the " + id.cluster + " cluster"
	}
	return text
}

// query is a [reckon.Query] that can be compared.
type query struct {
	identity
	version, labels, fields string
}

func queryOf(q reckon.Query) query {
	kind := schema.FromAPIVersionAndKind(q.APIVersion, q.Kind)
	return query{
		identity: identity{ptr.Deref(q.Cluster, ""), kind.GroupKind(), ptr.Deref(q.Namespace, ""), ptr.Deref(q.Name, "")},
		version:  kind.Version,
		labels:   ptr.Deref(q.LabelSelector, ""),
		fields:   ptr.Deref(q.FieldSelector, ""),
	}
}

// whole is the list of all objects of the query's kind in a namespace, or with "" in all.
func (q query) whole(namespace string) query {
	return query{identity: identity{kind: q.kind, namespace: namespace}, version: q.version}
}

func (q query) gvk() schema.GroupVersionKind { return q.kind.WithVersion(q.version) }
