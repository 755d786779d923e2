package reckon

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"time"
)

// Each type here points to a field that encoding/json would not write as the core reads it. The generated wire
// methods put them in those fields' places.

// wireDuration is text such as "1h30m", not nanoseconds.
type wireDuration struct{ field *time.Duration }

func (w wireDuration) IsZero() bool                 { return *w.field == 0 }
func (w wireDuration) MarshalJSON() ([]byte, error) { return json.Marshal(w.field.String()) }

func (w wireDuration) UnmarshalJSON(data []byte) (err error) {
	if isNull(data) {
		return nil
	}
	var text string
	if json.Unmarshal(data, &text) != nil {
		return fmt.Errorf(`a duration must be text such as "1h30m", got %.40s`, data)
	}
	*w.field, err = time.ParseDuration(text)
	return err
}

type wireOptionalDuration struct{ field **time.Duration }

func (w wireOptionalDuration) IsZero() bool { return *w.field == nil }

func (w wireOptionalDuration) MarshalJSON() ([]byte, error) {
	if w.IsZero() {
		return []byte("null"), nil
	}
	return wireDuration{*w.field}.MarshalJSON()
}

func (w wireOptionalDuration) UnmarshalJSON(data []byte) error {
	if isNull(data) {
		*w.field = nil
		return nil
	}
	*w.field = new(time.Duration)
	return wireDuration{*w.field}.UnmarshalJSON(data)
}

// wireSwitch is a flag that is on by default, as two plain fields: the second turns it off.
type wireSwitch struct{ on, off *bool }

func (w wireSwitch) IsZero() bool                 { return !*w.on && !*w.off }
func (w wireSwitch) MarshalJSON() ([]byte, error) { return json.Marshal(!*w.off) }

func (w wireSwitch) UnmarshalJSON(data []byte) error {
	if isNull(data) {
		return nil
	}
	err := json.Unmarshal(data, w.on)
	*w.off = err == nil && !*w.on
	return err
}

// wireObject takes every form of [Object], and is read as a [Document], which loses nothing.
type wireObject struct{ field *Object }

func (w wireObject) IsZero() bool                 { return *w.field == nil }
func (w wireObject) MarshalJSON() ([]byte, error) { return marshalObject(*w.field) }

func (w wireObject) UnmarshalJSON(data []byte) error {
	*w.field = nil
	if !isNull(data) {
		*w.field = Document(bytes.Clone(data))
	}
	return nil
}

type wireObjects struct{ field *[]Object }

func (w wireObjects) IsZero() bool { return *w.field == nil }

func (w wireObjects) MarshalJSON() ([]byte, error) {
	return marshalList(*w.field, func(list []byte, i int, object Object) ([]byte, error) {
		encoded, err := marshalObject(object)
		// Checked here, where the error can still say which object it is.
		if _, isBytes := object.([]byte); err == nil && isBytes && !json.Valid(encoded) {
			err = json.Unmarshal(encoded, new(Document))
		}
		if err != nil {
			return nil, fmt.Errorf("object %d: %w", i, cause(err))
		}
		return append(list, encoded...), nil
	})
}

func (w wireObjects) UnmarshalJSON(data []byte) error {
	return unmarshalList(data, w.field, func(document Document) Object { return document })
}

// wireSamples has null where Go has NaN.
type wireSamples struct{ field *[]float64 }

func (w wireSamples) IsZero() bool { return *w.field == nil }

func (w wireSamples) MarshalJSON() ([]byte, error) {
	return marshalList(*w.field, func(list []byte, i int, sample float64) ([]byte, error) {
		switch {
		case math.IsNaN(sample):
			return append(list, "null"...), nil
		case math.IsInf(sample, 0):
			return nil, fmt.Errorf("sample %d is infinite", i)
		default:
			return strconv.AppendFloat(list, sample, 'g', -1, 64), nil
		}
	})
}

func (w wireSamples) UnmarshalJSON(data []byte) error {
	return unmarshalList(data, w.field, func(sample *float64) float64 {
		if sample == nil {
			return math.NaN()
		}
		return *sample
	})
}

func marshalList[T any](items []T, add func(list []byte, i int, item T) ([]byte, error)) (list []byte, err error) {
	list = append(list, '[')
	for i, item := range items {
		if i > 0 {
			list = append(list, ',')
		}
		if list, err = add(list, i, item); err != nil {
			return nil, err
		}
	}
	return append(list, ']'), nil
}

func unmarshalList[Wire, T any](data []byte, into *[]T, convert func(Wire) T) error {
	var items []Wire
	if err := json.Unmarshal(data, &items); err != nil || items == nil {
		*into = nil
		return err
	}
	*into = make([]T, len(items))
	for i, item := range items {
		(*into)[i] = convert(item)
	}
	return nil
}

// unmarshalStrictly refuses unknown fields, as the core would. A decoder's own setting does not reach an UnmarshalJSON.
func unmarshalStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

func isNull(data []byte) bool { return string(data) == "null" }
