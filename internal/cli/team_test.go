package cli

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestTeam runs testdata/team/*.txtar against each repository that is configured.
// A suite describes it with $KIND and $PLACE, and --repository with $ADDRESS.
func TestTeam(t *testing.T) {
	for kind, variable := range map[string]string{"FILESYSTEM": "", "MONGODB": "AUDITION_TEST_MONGODB_URI", "FIRESTORE": "FIRESTORE_EMULATOR_HOST"} {
		t.Run(kind, func(t *testing.T) {
			if variable != "" && os.Getenv(variable) == "" {
				t.Skipf("set %s to test %s", variable, kind)
			}
			params := scriptParams(t)
			params.Dir = filepath.Join("testdata", "team")
			setUp := params.Setup
			params.Setup = func(env *testscript.Env) error {
				address := teamAddress(env, kind, os.Getenv(variable))
				env.Setenv("ADDRESS", address)
				env.Setenv("KIND", kind)
				return setUp(env)
			}
			testscript.Run(t, params)
		})
	}
}

// teamAddress makes an empty repository, and sets the variables that the scripts' suites describe it with.
func teamAddress(env *testscript.Env, kind, service string) string {
	name := "demo-" + strings.ToLower(rand.Text())
	env.Setenv("PLACE", name)
	switch kind {
	case "MONGODB":
		address := fmt.Sprintf("%s/%s", strings.TrimSuffix(service, "/"), name)
		env.Setenv("MONGODB_URI", address)
		return address
	case "FIRESTORE":
		env.Setenv("FIRESTORE_EMULATOR_HOST", service)
		return "firestore://" + name
	}
	return filepath.Join(env.WorkDir, name)
}
