package manifests

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v2"
	kubernetes "sigs.k8s.io/yaml"

	"reckon"
)

var (
	documentMarker = regexp.MustCompile(`(?m)^(?:---|\.\.\.)(?:[ \t\r]|$)`)
	kindLine       = regexp.MustCompile(`(?m)^kind:`)
)

// A document is one value of a text, and where it stands.
type document struct {
	json  reckon.Document
	place string
}

// documents returns those that are not empty.
func documents(text []byte) (all []document, err error) {
	linesBefore := 0
	for i, part := range documentMarker.Split(strings.TrimPrefix(string(text), "\ufeff"), -1) {
		place := fmt.Sprintf("document %d", i+1)
		values, err := convert([]byte(part))
		if err != nil {
			// Once more in its place, so that the parser counts lines as an editor does.
			if _, placed := convert([]byte(strings.Repeat("\n", linesBefore) + part)); placed != nil {
				err = placed
			}
			return nil, fmt.Errorf("%s: %w", place, err)
		}
		for _, value := range values {
			if value != nil && value.String() != "null" {
				all = append(all, document{value, place})
			}
		}
		linesBefore += strings.Count(part, "\n")
	}
	return all, nil
}

// convert reads YAML as kubectl does, or JSON values in a row, as jq writes them.
func convert(part []byte) ([]reckon.Document, error) {
	if values := jsonValues(part); len(values) > 1 {
		return values, nil
	}
	converted, err := kubernetes.YAMLToJSON(part)
	if err != nil {
		return nil, err
	}
	// kubectl would keep the last object, but whoever joins files with cat means them all.
	if len(kindLine.FindAll(part, 2)) > 1 {
		return nil, errors.New("it holds two objects without a line of --- between them")
	}
	// That reads one value, and says nothing of any text after it.
	rest := yaml.NewDecoder(bytes.NewReader(part))
	if rest.Decode(new(any)) == nil {
		if err := rest.Decode(new(any)); err != io.EOF {
			return nil, errors.Join(errors.New("there is more text after its end"), err)
		}
	}
	return []reckon.Document{converted}, nil
}

// jsonValues returns nothing unless all of the text is JSON.
func jsonValues(text []byte) (values []reckon.Document) {
	for stream := json.NewDecoder(bytes.NewReader(text)); ; {
		var value reckon.Document
		if err := stream.Decode(&value); err == io.EOF {
			return values
		} else if err != nil {
			return nil
		}
		values = append(values, value)
	}
}
