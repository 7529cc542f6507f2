package cli

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestTheManualNamesEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile("../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	names := func(name string) bool { return regexp.MustCompile("`" + name + "[ =`]").Match(page) }
	var visit func(command *cobra.Command, path string)
	visit = func(command *cobra.Command, path string) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden && !names("--"+flag.Name) {
				t.Errorf("commands.md lacks --%s of %s", flag.Name, command.CommandPath())
			}
		})
		for _, sub := range command.Commands() {
			if !sub.Hidden && !names(path+sub.Name()) {
				t.Errorf("commands.md lacks %s", sub.CommandPath())
			}
			visit(sub, path+sub.Name()+" ")
		}
	}
	visit(new(program).rootCommand(), "")
}
