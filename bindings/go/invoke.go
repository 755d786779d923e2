package reckon

import (
	"context"
	"encoding/json"
	"errors"
)

// Invoke runs an operation that is chosen at run time; the functions named after the operations are made of it.
// The request is one of this package's, or any other value that marshals to what the operation takes.
func Invoke[Result any](ctx context.Context, op string, request any) (Result, error) {
	var result, none Result
	encoded, err := marshalObject(request)
	if err != nil {
		return none, &Error{Op: op, Code: InvalidRequest, Message: "cannot encode the request: " + cause(err).Error()}
	}
	answer, err := Call(ctx, op, encoded)
	if err != nil {
		return none, err
	}
	if err := json.Unmarshal(answer, &result); err != nil {
		return none, &Error{Op: op, Code: Internal, Message: "cannot decode the result: " + err.Error()}
	}
	return result, nil
}

// cause strips what encoding/json adds about this package's private types.
func cause(err error) error {
	for {
		var wrapper *json.MarshalerError
		if !errors.As(err, &wrapper) || error(wrapper) != err {
			return err
		}
		err = wrapper.Err
	}
}

// Ptr returns a pointer to value, for the fields where nil means the default.
func Ptr[T any](value T) *T { return &value }
