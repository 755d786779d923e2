package reckon

import "strings"

// Err returns the failure as a [*FailureError], or nil if there is none. So after its actions are applied, a
// reconciler can end with `return plan.Failure.Err()`.
func (f *Failure) Err() error {
	if f == nil {
		return nil
	}
	return &FailureError{*f}
}

// FailureError is a [Failure] as an error. Find it with [errors.As], and compare Failure.Reason with a constant such as
// [FailureMachineImageNotFound].
type FailureError struct {
	// Failure is the first fault, with the others that were found.
	Failure Failure
}

// Error returns the reason and the message of each fault.
func (e *FailureError) Error() string {
	faults := []string{e.Failure.Reason + ": " + e.Failure.Message}
	for _, other := range e.Failure.Others {
		faults = append(faults, other.Err().Error())
	}
	return strings.Join(faults, "; ")
}
