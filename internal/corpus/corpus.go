// Package corpus finds the public data sets that some tests measure against.
package corpus

import (
	"os"
	"path/filepath"
	"testing"
)

// Path locates a file in the folder that AUDITION_CORPUS names, and skips the test if none is named.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("AUDITION_CORPUS")
	if dir == "" {
		t.Skipf("set AUDITION_CORPUS to the folder that holds %s", name)
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}
