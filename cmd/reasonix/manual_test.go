package main

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const manualPage = "../../docs/cli.md"

var rewriteManual = flag.Bool("update", false, "rewrite the table of commands in docs/cli.md")

// commandRow names a command's forms and flags. Their meanings are left to its help.
func commandRow(c *cobra.Command, shared *pflag.FlagSet) string {
	forms := []string{"`" + strings.TrimSuffix(c.UseLine(), " [flags]") + "`"}
	for _, alias := range c.Aliases {
		forms = append(forms, "`"+alias+"`")
	}
	var verbs, flags []string
	takesShared := c.Flag("permission-mode") != nil && c.Flag("add-dir") != nil
	if takesShared {
		flags = append(flags, "*shared*")
	}
	walk(c, func(form *cobra.Command) {
		if form != c && !c.HasParent() {
			return
		} else if form != c {
			verbs = append(verbs, "`"+form.Name()+"`")
		}
		form.LocalFlags().VisitAll(func(f *pflag.Flag) {
			name := "`--" + f.Name + "`"
			if f.Shorthand != "" {
				name = "`-" + f.Shorthand + "`/" + name
			}
			if !f.Hidden && !(takesShared && shared.Lookup(f.Name) != nil) && !slices.Contains(flags, name) {
				flags = append(flags, name)
			}
		})
	})
	does := strings.TrimSuffix(c.Short+": "+strings.Join(verbs, ", "), ": ")
	usage := strings.NewReplacer("`reasonix ", "`", "|", `\|`).Replace(strings.Join(forms, ", "))
	return fmt.Sprintf("| %s | %s | %s |\n", usage, does, strings.Join(flags, ", "))
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile(manualPage)
	if err != nil {
		t.Fatal(err)
	}
	root, shared := commands(), pflag.NewFlagSet("", 0)
	hostFlags(shared)
	table := "<!-- generated -->\n\n| Command | Does | Flags |\n| --- | --- | --- |\n" + commandRow(root, shared)
	for _, c := range root.Commands() {
		if c.Name() != "help" {
			table += commandRow(c, shared)
		}
	}
	want := regexp.MustCompile(`(?s)<!-- generated -->.*?<!-- end -->`).ReplaceAllLiteralString(string(page), table+"\n<!-- end -->")
	if *rewriteManual {
		if err := os.WriteFile(manualPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if !strings.Contains(string(page), table) {
		t.Error("docs/cli.md is out of date; run: go test ./cmd/reasonix -run Manual -update")
	}
}

func TestManualHasTheResultOfARunAndTheExitCodes(t *testing.T) {
	page, _ := os.ReadFile(manualPage)
	wanted := []string{fmt.Sprint(exitFailed, " after a failure"), fmt.Sprint(exitUsage, " for a wrong"), fmt.Sprint(exitInterrupted, " when interrupted")}
	for prefix, of := range map[string]reflect.Type{"": reflect.TypeFor[report](), "usage.": reflect.TypeOf(report{}.Usage)} {
		for field := range of.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "usage" {
				wanted = append(wanted, "`"+prefix+name+"`")
			}
		}
	}
	for _, words := range wanted {
		if !strings.Contains(string(page), words) {
			t.Errorf("docs/cli.md lacks %s", words)
		}
	}
}
