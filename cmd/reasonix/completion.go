package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"reasonix/agent/workspace/permission"
	"reasonix/cmd/reasonix/internal/cmdline"
	"reasonix/providers"
)

// plainBash stands in for the bash-completion package, on which cobra's script
// relies and which macOS and most containers lack. It is not called beside it.
const plainBash = `
__reasonix_init_completion()
{
    local line=${COMP_LINE:0:COMP_POINT}
    read -ra words <<<"$line"
    [[ $line == *' ' ]] && words+=('')
    cword=$((${#words[@]} - 1))
    cur=${words[cword]}
    declare -F _filedir >/dev/null || _filedir() { :; }
}
`

func completionCommand() *cobra.Command {
	shells := []string{"bash", "zsh", "fish", "powershell"}
	return &cobra.Command{
		Use: "completion " + strings.Join(shells, "|"), Short: "Print a shell's completion script", ValidArgs: shells,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root := cmd.Root(); strings.ToLower(strings.Join(args, " ")) {
			case "bash":
				defer fmt.Print(plainBash)
				return root.GenBashCompletionV2(os.Stdout, false)
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			case "powershell":
				return root.GenPowerShellCompletion(os.Stdout)
			}
			return cmdline.Usagef("name one shell: %s", strings.Join(shells, ", "))
		},
	}
}

// completeFlags has each flag's value completed as the quoted word of its usage says.
func completeFlags(cmd *cobra.Command) {
	register := func(f *pflag.Flag) {
		cmd.RegisterFlagCompletionFunc(f.Name, func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			switch value, _ := pflag.UnquoteUsage(f); value {
			case "folder":
				return nil, cobra.ShellCompDirectiveFilterDirs
			case "file":
				return nil, cobra.ShellCompDirectiveDefault
			}
			return flagChoices(f.Name), cobra.ShellCompDirectiveNoFileComp
		})
	}
	cmd.Flags().VisitAll(register)
	cmd.PersistentFlags().VisitAll(register)
}

// flagChoices lists the values of the flags that take only a few.
func flagChoices(name string) (choices []string) {
	switch name {
	case "permission-mode":
		for _, preset := range permission.Presets() {
			choices = append(choices, string(preset))
		}
		return append(choices, "plan")
	case "effort":
		return append([]string{"auto"}, providers.Efforts...)
	case "provider":
		return append(vendorNames(), "other")
	case "period":
		return statsPeriods
	case "output-format":
		return []string{"text", "json", "stream-json"}
	case "auth":
		return []string{"token", "password", "none"}
	}
	return choices
}
