// Package webhook is the program reckon-webhook. It is a package so that tests can run it without linking another.
package webhook

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"

	"reckon"
)

const usage = `reckon-webhook reviews changes to Kubernetes objects with reckon's admission rules.

  reckon-webhook serve [flags]       answer an API server's reviews
  reckon-webhook manifests [flags]   print what deploys it, RBAC included
  reckon-webhook version             print the release and the back end

Add -h to a command for its flags.
`

// The exit statuses.
const (
	done     = 0
	failed   = 1
	badInput = 2
)

// What the program and its manifests agree on.
const (
	reviewPath = "/validate"
	reviewPort = 9443
	statusPort = 8080
	certDir    = "/etc/reckon/tls"
)

type command interface {
	declare(*flag.FlagSet)
	run(ctx context.Context, stdout io.Writer) error
}

// An inputError is a mistake in the flags, or in a file that one names.
type inputError struct{ error }

func badFlag(name string, cause error) error { return inputError{fmt.Errorf("-%s: %w", name, cause)} }

// Main runs the program until it is done or ctx ends, and returns its exit status. It logs to the logger of ctx.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		fmt.Fprint(stderr, usage)
		return badInput
	}
	var chosen command
	switch args[0] {
	case "serve":
		chosen = &serve{}
	case "manifests":
		chosen = &manifests{}
	case "version":
		chosen = version{}
	case "help", "-h", "-help", "--help":
		fmt.Fprint(stdout, usage)
		return done
	default:
		fmt.Fprintf(stderr, "reckon-webhook: no command is called %q\n\n%s", args[0], usage)
		return badInput
	}

	flags := flag.NewFlagSet("reckon-webhook "+args[0], flag.ContinueOnError)
	flags.SetOutput(stderr)
	chosen.declare(flags)
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		return done
	case err != nil:
		return badInput
	case flags.NArg() > 0:
		fmt.Fprintf(stderr, "%s: takes only flags, got %q\n", flags.Name(), flags.Arg(0))
		return badInput
	}
	err := chosen.run(ctx, stdout)
	if err == nil {
		return done
	}
	fmt.Fprintf(stderr, "%s: %v\n", flags.Name(), err)
	if errors.As(err, &inputError{}) {
		return badInput
	}
	return failed
}

type version struct{}

func (version) declare(*flag.FlagSet) {}

func (version) run(ctx context.Context, stdout io.Writer) error {
	release, err := reckon.Release(ctx)
	if err == nil {
		_, err = fmt.Fprintf(stdout, "reckon-webhook %s (%s)\n", release, reckon.Backend)
	}
	return err
}
