package manifests_test

import (
	"fmt"
	"strings"
	"testing"

	"reckon/reckontest/manifests"
)

func TestNoObjectOfATextIsLost(t *testing.T) {
	for name, text := range map[string]string{
		"documents":         "# first\n---\nkind: A\n---\n\n--- # last\nkind: B\n",
		"ends of documents": "kind: A\n...\nkind: B\n...\n",
		"from Windows":      "\ufeffkind: A\r\n---\r\nkind: B\r\n",
		"on a marker":       "--- {kind: A}\n--- {kind: B}",
		"a list":            "kind: List\nitems:\n- kind: A\n- kind: B",
		"JSON in a row":     "{\"kind\": \"A\"}\nnull\n{\n\t\"kind\": \"B\"\n}\n",
	} {
		if objects, err := manifests.Parse([]byte(text)); err != nil || fmt.Sprint(objects) != "[map[kind:A] map[kind:B]]" {
			t.Errorf("%s: got %v, %v", name, objects, err)
		}
	}
}

func TestAFaultIsNamedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"kind: A\n---\nkind: B\nspec: a: b\n":   "document 2: yaml: line 4:",
		"kind: A\n---\nkind: B\nkind: C\n":      "document 2: it holds two objects",
		"kind: A\n---\nsome words\n":            "document 2: is not an object",
		"{\"kind\": \"A\"}\n{\"kind\": \"B\", ": "document 1: there is more text after its end",
		"  kind: A\n  metadata: {}\nspec: {}\n": "document 1: there is more text after its end",
	} {
		if objects, err := manifests.Parse([]byte(text)); objects != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, %v", text, objects, err)
		}
	}
}
