package play

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"audition/engine/eval"
	"audition/engine/internal/walk"
)

// largestScript tells a user's script from an interpreter that is named by its path.
const largestScript = 1 << 20

// programFiles remembers the digests of the scripts that command checks run, so that an edited one counts as a new check.
type programFiles struct{ byPath sync.Map }

// digests takes the first argument of each command that names a small file. Later ones are data, which the bot may change.
func (p *programFiles) digests(spec *eval.CheckSpec) (digests []string) {
	walk.Each(spec, func(_ walk.Field, command *eval.CommandSpec) {
		for _, path := range command.Args {
			if !filepath.IsAbs(path) {
				path = filepath.Join(command.Dir, path)
			}
			digest, known := p.byPath.Load(path)
			if !known {
				digest, _ = p.byPath.LoadOrStore(path, scriptDigest(path))
			}
			if digest != "" {
				digests = append(digests, digest.(string))
				return
			}
		}
	})
	return digests
}

func scriptDigest(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largestScript {
		return ""
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(content))
}
