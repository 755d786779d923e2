package reckon

import (
	"encoding/json"
	"strconv"
)

// IntOrPercent is a count, or a percentage such as "25%". It mirrors Kubernetes' intstr.IntOrString, which
// intstr.Parse makes of its String. The zero value is the count 0.
type IntOrPercent struct {
	count     int32
	percent   string
	isPercent bool
}

// FromInt32 returns a count.
func FromInt32(count int32) IntOrPercent { return IntOrPercent{count: count} }

// FromPercent returns a percentage, written with its sign. The operation that gets it checks it.
func FromPercent(percent string) IntOrPercent { return IntOrPercent{percent: percent, isPercent: true} }

// Int32 returns the count, or false for a percentage.
func (v IntOrPercent) Int32() (count int32, ok bool) { return v.count, !v.isPercent }

// String returns the value as a manifest has it: "3" or "25%".
func (v IntOrPercent) String() string {
	if v.isPercent {
		return v.percent
	}
	return strconv.Itoa(int(v.count))
}

// MarshalJSON implements [json.Marshaler].
func (v IntOrPercent) MarshalJSON() ([]byte, error) {
	if v.isPercent {
		return json.Marshal(v.percent)
	}
	return json.Marshal(v.count)
}

// UnmarshalJSON implements [json.Unmarshaler].
func (v *IntOrPercent) UnmarshalJSON(data []byte) error {
	*v = IntOrPercent{isPercent: len(data) > 0 && data[0] == '"'}
	if v.isPercent {
		return json.Unmarshal(data, &v.percent)
	}
	return json.Unmarshal(data, &v.count)
}
