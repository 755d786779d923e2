package reckon

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
)

// An Object is a Kubernetes object in any of its Go forms: a typed struct, an unstructured.Unstructured, a pointer to
// either, a map, a [Document], or JSON as []byte.
//
// It needs its apiVersion and kind. Typed clients leave those empty; [WithKind] and [ObjectsWithKind] put them back.
type Object = any

// Objects converts a slice of one type, such as the Items of a list.
func Objects[T any](items []T) []Object {
	objects := make([]Object, len(items))
	for i, item := range items {
		objects[i] = item
	}
	return objects
}

// WithKind returns object with this apiVersion and kind. The object itself is not changed.
func WithKind(apiVersion, kind string, object Object) Object {
	return withKind{apiVersion, kind, object}
}

// ObjectsWithKind is [Objects] for typed items whose client left apiVersion and kind empty.
func ObjectsWithKind[T any](apiVersion, kind string, items []T) []Object {
	objects := Objects(items)
	for i, object := range objects {
		objects[i] = WithKind(apiVersion, kind, object)
	}
	return objects
}

type withKind struct {
	apiVersion, kind string
	object           Object
}

func (w withKind) MarshalJSON() ([]byte, error) {
	members, err := membersOf(w.object, w.kind)
	if err != nil {
		return nil, err
	}
	// Strings always marshal.
	members["apiVersion"], _ = json.Marshal(w.apiVersion)
	members["kind"], _ = json.Marshal(w.kind)
	return json.Marshal(members)
}

// membersOf opens an object one level deep. Its name is for the error.
func membersOf(object Object, name string) (members map[string]json.RawMessage, err error) {
	encoded, err := marshalObject(object)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(encoded, &members) != nil || members == nil {
		return nil, errors.New("the " + name + " is not an object")
	}
	return members, nil
}

// marshalObject calls an object's own MarshalJSON directly, which spares encoding/json a pass over the output.
func marshalObject(object Object) ([]byte, error) {
	value := reflect.ValueOf(object)
	if !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil() {
		return []byte("null"), nil
	}
	switch object := object.(type) {
	case []byte:
		return Document(object).MarshalJSON()
	case json.Marshaler:
		return object.MarshalJSON()
	}
	// An Unstructured marshals properly only through a pointer.
	pointer := reflect.New(value.Type())
	pointer.Elem().Set(value)
	return json.Marshal(pointer.Interface())
}

// A Document is an object, a patch or another free-form value in a result; nil if there is none. Its bytes are JSON,
// as a client's raw patch takes them. It is also an [Object].
type Document []byte

// Decode fills into, which points to a typed Kubernetes object, an unstructured.Unstructured or any other value.
func (d Document) Decode(into any) error {
	encoded, _ := d.MarshalJSON()
	return json.Unmarshal(encoded, into)
}

// Map returns an object or patch as the content of an unstructured.Unstructured: whole numbers are int64.
// It returns nil if the document is not an object.
func (d Document) Map() map[string]any {
	decoder := json.NewDecoder(bytes.NewReader(d))
	decoder.UseNumber()
	var content map[string]any
	if decoder.Decode(&content) != nil {
		return nil
	}
	convertNumbers(content)
	return content
}

func convertNumbers(value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = convertNumbers(member)
		}
	case []any:
		for i, item := range value {
			value[i] = convertNumbers(item)
		}
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		fraction, _ := value.Float64() // Out of range, it is the infinity of that sign.
		return fraction
	}
	return value
}

// String returns the JSON text.
func (d Document) String() string { return string(d) }

// MarshalJSON implements [json.Marshaler].
func (d Document) MarshalJSON() ([]byte, error) {
	if len(d) == 0 {
		return []byte("null"), nil
	}
	return d, nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (d *Document) UnmarshalJSON(data []byte) error {
	*d = nil
	if !isNull(data) {
		*d = bytes.Clone(data)
	}
	return nil
}
