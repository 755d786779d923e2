package reckontest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"reckon"
)

// The Rust crate reckon-snapshot writes the same text. A golden file that both test against keeps it so.

const heading = "# What the controllers would do, as planned by reckon.\n"

// A test in bindings/cli/src/output/credentials.rs keeps these words equal to the command's.
var (
	separators = regexp.MustCompile(`[^a-zA-Z0-9]`)
	credential = regexp.MustCompile(`password|passwd|passphrase|secret|token|credential|privatekey|apikey|accesskey|userdata|serviceaccount|kubeconfig|cloudconfig|extraheaders`)
	reference  = regexp.MustCompile(`(name|ref|refs|reference|pullsecrets)$`)
)

// A page gives each written value a line with its whole path, so that a difference can be read without its context.
type page struct{ strings.Builder }

func render(plan reckon.WholePlan) string {
	var all page
	all.WriteString(heading)
	for _, step := range plan.Steps {
		var body page
		body.step(step)
		if body.Len() > 0 {
			all.line("")
			all.line("%s %s", step.Op, named(step.Object.Kind, step.Object.Namespace, step.Object.Name))
			all.WriteString(body.String())
		}
	}
	return all.String()
}

func (p *page) step(step reckon.Step) {
	for _, action := range step.Actions {
		if !action.Bookkeeping {
			p.action(action)
		}
	}
	for _, event := range step.Events {
		p.line("  event %s (%s)", named(event.Target.Kind, event.Target.Namespace, event.Target.Name), event.Reason)
	}
	if waiting := step.Waiting; waiting != nil && waiting.Until != nil {
		p.line("  wait until %s (%s)", waiting.Until.Format(time.RFC3339Nano), waiting.Reason)
	} else if waiting != nil {
		p.line("  wait (%s)", waiting.Reason)
	}
	if step.Failure != nil {
		for _, failure := range append([]reckon.Failure{*step.Failure}, step.Failure.Others...) {
			p.line("  fail (%s): %s", failure.Reason, failure.Message)
		}
	}
}

func (p *page) action(action reckon.Action) {
	content, target := action.Patch.Map(), action.Target
	if target == nil {
		content = action.Object.Map()
		metadata, _ := content["metadata"].(map[string]any)
		target = &reckon.ActionTarget{}
		target.Kind, _ = content["kind"].(string)
		target.Namespace, _ = metadata["namespace"].(string)
		target.Name, _ = metadata["name"].(string)
	}
	place := named(target.Kind, target.Namespace, target.Name)
	if action.Cluster != nil {
		place += " in cluster " + *action.Cluster
	}
	p.line("  %s %s (%s)", action.Verb, place, action.Reason)
	for _, key := range slices.Sorted(maps.Keys(content)) {
		isSecretData := target.Kind == "Secret" && (key == "data" || key == "stringData")
		p.value(key, content[key], isSecretData || soundsSecret(key))
	}
}

func (p *page) value(path string, value any, isHidden bool) {
	members, _ := value.(map[string]any)
	items, _ := value.([]any)
	// As in an environment variable, a name may say what the value beside it is.
	name, _ := members["name"].(string)
	for _, key := range slices.Sorted(maps.Keys(members)) {
		p.value(path+"."+key, members[key], isHidden || soundsSecret(key) || key == "value" && soundsSecret(name))
	}
	for i, item := range items {
		p.value(fmt.Sprintf("%s[%d]", path, i), item, isHidden)
	}
	if len(members)+len(items) > 0 {
		return
	}
	if text, _ := value.(string); text != "" && (isHidden || embedsCredential(text)) {
		p.line("    %s: (hidden)", path)
		return
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	p.line("    %s: %s", path, bytes.TrimSpace(encoded.Bytes()))
}

// line spells out whatever in a user's text could start a line or steer a terminal.
func (p *page) line(format string, values ...any) {
	for _, r := range fmt.Sprintf(format, values...) {
		if unicode.IsControl(r) || '\u2028' <= r && r <= '\u202e' || '\u2066' <= r && r <= '\u2069' {
			fmt.Fprintf(p, `\u%04x`, r)
		} else {
			p.WriteRune(r)
		}
	}
	p.WriteByte('\n')
}

// embedsCredential looks into a string that is a whole object as JSON, as a hook's JOB is.
func embedsCredential(text string) bool {
	var object map[string]any
	var inner page
	if json.Unmarshal([]byte(text), &object) == nil && object != nil {
		inner.value("", object, false)
	}
	return strings.Contains(inner.String(), ": (hidden)\n")
}

func named(kind, namespace, name string) string {
	return kind + " " + strings.TrimPrefix(namespace+"/"+name, "/")
}

func soundsSecret(name string) bool {
	name = strings.ToLower(separators.ReplaceAllString(name, ""))
	return credential.MatchString(name) && !reference.MatchString(name)
}
