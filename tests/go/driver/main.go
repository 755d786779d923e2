// Command driver speaks the line protocol over the Go package: {"op": …, "request": …} in, the response out, one line
// each.
//
// A line is only cut into its members, never parsed: encoding/json has limits of its own, and judging the request is
// the core's job.
package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"reckon"
)

func main() {
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, "driver:", err)
		os.Exit(2)
	}
}

func serve() error {
	// Not a Scanner, which searches a long line from its start after every read.
	lines := bufio.NewReader(os.Stdin)
	for atEnd := false; !atEnd; {
		line, err := lines.ReadBytes('\n')
		if atEnd = err == io.EOF; err != nil && !atEnd {
			return err
		}
		if line = bytes.TrimSpace(line); len(line) == 0 {
			continue
		}
		op, request := split(line)
		response, err := reckon.CallRaw(context.Background(), op, request)
		if err != nil {
			return err
		}
		if _, err := os.Stdout.Write(append(response, '\n')); err != nil {
			return err
		}
	}
	return nil
}

func split(line []byte) (op string, request []byte) {
	for members := inside(line); len(members) > 0; {
		var key, value []byte
		key, members = cut(members, ':')
		value, members = cut(members, ',')
		switch string(key) {
		case `"op"`:
			op = string(inside(value))
		case `"request"`:
			request = value
		}
	}
	return op, request
}

// inside returns what is between the first and the last byte.
func inside(text []byte) []byte {
	if len(text) < 2 {
		return nil
	}
	return text[1 : len(text)-1]
}

// cut parts text at the first separator that is outside all strings and brackets.
func cut(text []byte, separator byte) (before, after []byte) {
	quoted, depth := false, 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; {
		case quoted && c == '\\':
			at++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth--
		case c == separator && depth <= 0:
			return bytes.TrimSpace(text[:at]), text[at+1:]
		}
	}
	return bytes.TrimSpace(text), nil
}
