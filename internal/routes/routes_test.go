package routes

import (
	"testing"

	"audition/engine/eval"
)

func TestThePartnerInAMatrixDiffersLeast(t *testing.T) {
	var targets []eval.TargetSpec
	for _, model := range []string{"large", "small"} {
		for _, prompt := range []string{"terse", "warm"} {
			cell := &eval.MatrixCell{Choices: []eval.MatrixChoice{{Key: "model", Label: model}, {Key: "system", Label: prompt}}}
			targets = append(targets, eval.TargetSpec{Name: model + "+" + prompt, Matrix: cell})
		}
	}
	for want, sound := range map[string]func(string) bool{
		"large+warm":  func(string) bool { return false },
		"small+terse": func(name string) bool { return name != "large+warm" },
		"large+terse": func(name string) bool { return name == "large+terse" },
	} {
		if got := Against("small+warm", targets, sound); got[0] != want {
			t.Errorf("got %s, want %s", got[0], want)
		}
	}
}
