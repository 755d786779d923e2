package reckon

// ErrorCode is the class of an [Error], for programs.
type ErrorCode string

// The classes of errors. A later release may add more.
const (
	// InvalidJSON means that the request is not JSON.
	InvalidJSON ErrorCode = "InvalidJson"
	// InvalidRequest means that the request is JSON, but not what the operation takes.
	InvalidRequest ErrorCode = "InvalidRequest"
	// UnknownOperation means that no operation has this name.
	UnknownOperation ErrorCode = "UnknownOperation"
	// LimitExceeded means that the request is past one of the limits.
	LimitExceeded ErrorCode = "LimitExceeded"
	// Internal means a fault in reckon itself.
	Internal ErrorCode = "Internal"
)

// Error says why a request could not be answered. Find it with [errors.As].
type Error struct {
	// Op is the operation that was called.
	Op string `json:"-"`
	// Code is the class of the error.
	Code ErrorCode `json:"code"`
	// Message names the place and the cause, for people.
	Message string `json:"message"`
	// Path is the place in the request, such as "objects[2].spec.pools[0].minimum", if there is one.
	Path string `json:"path,omitempty"`
}

// Error returns the message, after the operation's name.
func (e *Error) Error() string {
	if e.Op == "" {
		return "reckon: " + e.Message
	}
	return "reckon: " + e.Op + ": " + e.Message
}
