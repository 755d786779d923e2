package tests

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// The command refuses two copies of one object that differ. So each document is given twice: as YAML, and as the JSON
// that kubectl's library makes of it.
func TestYAMLIsReadAsKubectlReadsIt(t *testing.T) {
	const total = 4000
	folder, documents, refusals := t.TempDir(), map[string]string{}, map[string]error{}
	write := func(name string, content []byte) {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for number := range total {
		name, writer := fmt.Sprintf("d%d", number), yamlWriter{Rand: random}
		text := fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:%s", name, writer.mapping(1))
		if number%100 == 1 {
			// Not among the other values: kubectl lets these pass if a later key overrides them.
			text += "last: " + writer.pick([]string{".inf", "-.Inf", ".nan"}) + "\n"
		}
		converted, err := yaml.YAMLToJSON([]byte(text))
		if err == nil && number%4 == 0 {
			// What kubectl prints must be read back too.
			printed, _ := yaml.JSONToYAML(converted)
			text = string(printed)
			converted, err = yaml.YAMLToJSON(printed)
		}
		documents[name] = text
		write(name+".yaml", []byte(text))
		if refusals[name] = err; err == nil {
			write(name+".json", converted)
		}
	}
	var messages bytes.Buffer
	check := exec.Command("../../target/release/reckon", "check", "-f", folder)
	check.Stderr = &messages
	if err := check.Run(); check.ProcessState == nil {
		t.Fatal(err)
	}
	complaints := map[string]string{}
	for line := range strings.Lines(messages.String()) {
		if rest, isError := strings.CutPrefix(line, "error: "+folder+"/"); isError {
			name, _, _ := strings.Cut(rest, ".")
			complaints[name] = line
		}
	}
	for name, text := range documents {
		if (refusals[name] != nil) != (complaints[name] != "") {
			converted, _ := yaml.YAMLToJSON([]byte(text))
			t.Errorf("%s\nkubectl: %s %v\nreckon: %s", text, converted, refusals[name], complaints[name])
		}
	}
	t.Logf("%d of %d documents are refused", len(complaints), total)
	if len(complaints) == 0 || len(complaints) > total/4 {
		t.Error("too few of one verdict")
	}
}

var (
	yamlWords = strings.Fields(`y Y yes Yes YES yEs n N no No NO on On ON oN off Off OFF true True TRUE tRue false False null Null NULL
		nULL ~ nan inf -inf +inf Infinity . -. + .5 -.5 +.5 5. 1.30 1.0 3e2 1e21 1e-7 8e12345 1e-999 1E3 1e+3 e3 1e 0 -0 +0 00 0644 -0644
		0189012 08 0.8 0o17 0O17 0x1F 0X1f -0x1F 0x 0xG 0b101 -0b101 0B1 0b2 1_000 _1 1_ 1__0 0_7 1_0.5 .1_0 ._1 1:30 190:20:30 1,000
		9223372036854775807 9223372036854775808 18446744073709551615 18446744073709551616 -9223372036854775808 -9223372036854775809
		+9223372036854775808 0xFFFFFFFFFFFFFFFFF 2027-01-05 2027-01-05T21:00:00Z 220000+0000 1.33.5 25% 50Gi 100m web é = a#b`)
	yamlOddities = []string{
		"", "<<", "two words", "2027-01-05 21:00:00", `"\u00e9\t\"\x41"`, "'it''s'", "!!str 12", "!!int '12'",
		"!!float 3", "!!int web", "!!bool yes", "!!null ~", "!!binary aGk=", "!own 12", "[]", "{}", "[1, no, '2']", "{a: 0x10, a: off}",
	}
	// No two of these become the same key, or Go's map order would decide between them.
	yamlKeys = strings.Fields(`a b c d a b c d "e" on no 0x10 1.30 1e6 0189012 8e12345 "<<" 2027-01-05`)
)

// yamlWriter makes one document. Each method's text follows a key's colon.
type yamlWriter struct {
	*rand.Rand
	// Each mapping has an anchor by its number. Only a finished one can be referred to.
	opened   int
	finished []int
}

func (w *yamlWriter) pick(from []string) string { return from[w.IntN(len(from))] }

func (w *yamlWriter) alias() string {
	return fmt.Sprintf("*m%d", w.finished[w.IntN(len(w.finished))])
}

func (w *yamlWriter) mapping(depth int) string {
	w.opened++
	own, indent := w.opened, strings.Repeat("  ", depth)
	text := fmt.Sprintf(" &m%d\n", own)
	for range 1 + w.IntN(4) {
		switch choice := w.IntN(8); {
		case choice == 0 && len(w.finished) > 0:
			text += indent + "<<: " + w.alias() + "\n"
		case choice == 1 && len(w.finished) > 0:
			text += indent + "<<: [" + w.alias() + ", {a: 1}, " + w.alias() + "]\n"
		default:
			text += indent + w.pick(yamlKeys) + ":" + w.value(depth+1)
		}
	}
	w.finished = append(w.finished, own)
	return text
}

func (w *yamlWriter) value(depth int) string {
	indent := strings.Repeat("  ", depth)
	switch choice := w.IntN(20); {
	case choice < 4 && depth < 4:
		return w.mapping(depth)
	case choice == 4 && depth < 4:
		return "\n" + indent + "-" + w.value(depth+1) + indent + "-" + w.value(depth+1)
	case choice == 5 && len(w.finished) > 0:
		return " " + w.alias() + "\n"
	case choice == 6:
		return " " + w.pick([]string{"|", "|-", "|+", ">", ">-"}) + "\n" + indent + "12\n" + indent + "no\n\n"
	case choice == 7:
		return " '" + w.pick(yamlWords) + "' # quoted\n"
	case choice == 8:
		return " " + w.pick(yamlOddities) + "\n"
	case choice == 9:
		return fmt.Sprintf(" %07x\n", w.Uint32()&0x0e99999e)
	default:
		return " " + w.pick(yamlWords) + "\n"
	}
}
