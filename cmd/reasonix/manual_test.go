package main

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const manualPage = "../../docs/cli.md"

var rewriteManual = flag.Bool("update", false, "rewrite the usage lines and flag tables of docs/cli.md")

func flagTable(set *pflag.FlagSet, except *pflag.FlagSet) string {
	table := ""
	set.SortFlags = false
	set.VisitAll(func(f *pflag.Flag) {
		if f.Hidden || except.Lookup(f.Name) != nil {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		names := "`" + strings.TrimSpace("--"+f.Name+" "+strings.ToUpper(value)) + "`"
		if f.Shorthand != "" {
			names = "`-" + f.Shorthand + "`, " + names
		}
		if !strings.Contains(" 0 0s false [] ", " "+f.DefValue+" ") && f.DefValue != "" {
			usage += " (default: `" + f.DefValue + "`)"
		}
		usage = strings.NewReplacer("|", `\|`, "*", `\*`).Replace(usage)
		table += fmt.Sprintf("| %s | %s |\n", names, strings.ToUpper(usage[:1])+usage[1:])
	})
	if table == "" {
		return ""
	}
	return "\n| Flag | Meaning |\n| --- | --- |\n" + table
}

// manualBlocks are the generated parts of the page, by the name in their marker.
func manualBlocks() map[string]string {
	shared, none := pflag.NewFlagSet("", 0), pflag.NewFlagSet("", 0)
	hostFlags(shared)
	blocks := map[string]string{"shared flags": flagTable(shared, none)}
	root := commands()
	for _, c := range append(root.Commands(), root) {
		if c.Name() == "help" {
			continue
		}
		block, except := "\n", none
		walk(c, func(form *cobra.Command) {
			if c != root || form == root {
				block += "    " + strings.TrimSuffix(form.UseLine(), " [flags]") + "\n"
			}
		})
		block += "\n" + c.Short + "."
		for _, alias := range c.Aliases {
			block += " Also `reasonix " + alias + "`."
		}
		if c.Flag("permission-mode") != nil && c.Flag("add-dir") != nil {
			block, except = block+" It takes the [shared flags](#shared-flags).", shared
		}
		blocks[c.CommandPath()] = block + "\n" + flagTable(c.LocalFlags(), except)
	}
	return blocks
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile(manualPage)
	if err != nil {
		t.Fatal(err)
	}
	blocks, marked := manualBlocks(), regexp.MustCompile(`(?s)<!-- generated: (.*?) -->.*?<!-- end -->`)
	render := func(name string) string {
		return "<!-- generated: " + name + " -->\n" + blocks[name] + "\n<!-- end -->"
	}
	want := marked.ReplaceAllStringFunc(string(page), func(old string) string {
		name := marked.FindStringSubmatch(old)[1]
		if blocks[name] == "" {
			t.Errorf("the page has %q, which does not exist", name)
		}
		defer delete(blocks, name)
		return render(name)
	})
	for name := range blocks {
		want += "\n## " + strings.TrimPrefix(name, "reasonix ") + "\n\n" + render(name) + "\n"
	}
	if *rewriteManual {
		if err := os.WriteFile(manualPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if want != string(page) {
		t.Error("docs/cli.md is out of date; run: go test ./cmd/reasonix -run Manual -update")
	}
}

func TestManualHasTheResultOfARunAndTheExitCodes(t *testing.T) {
	page, _ := os.ReadFile(manualPage)
	wanted := []string{fmt.Sprint(exitFailed), fmt.Sprint(exitUsage), fmt.Sprint(exitInterrupted)}
	for prefix, of := range map[string]reflect.Type{"": reflect.TypeFor[report](), "usage.": reflect.TypeOf(report{}.Usage)} {
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "usage" {
				wanted = append(wanted, "`"+prefix+name+"`")
			}
		}
	}
	for _, cell := range wanted {
		if !strings.Contains(string(page), "\n| "+cell+" |") {
			t.Errorf("docs/cli.md has no row for %s", cell)
		}
	}
}
