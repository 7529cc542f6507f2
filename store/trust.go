package store

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"audition/store/internal/boltfile"
)

// A trusted session holds a seal: an HMAC of its path and its suite. The key is
// in the user's configuration folder, so nothing made elsewhere can hold a valid one.

type fingerprint [sha256.Size]byte

// Trusted reports whether this user made or confirmed the session, at its present path.
func (s *Store) Trusted(x *Session) bool {
	trusted, err := view(x.file, func(tx *boltfile.Tx) (bool, error) {
		subject, err := fingerprintOf(tx, x.Path())
		if err != nil {
			return false, err
		}
		if _, remembered := s.trusted.Load(subject); remembered {
			return true, nil
		}
		key, err := readSealKey()
		if err != nil {
			return false, err
		}
		seal, err := tx.Bytes(sealsBucket, sealOf(key, subject))
		return seal != nil, err
	})
	return trusted && err == nil
}

// Trust records that the user has confirmed the session. Where its file or the
// configuration folder cannot be written, that lasts as long as this Store.
func (s *Store) Trust(x *Session) error {
	subject, err := view(x.file, func(tx *boltfile.Tx) (fingerprint, error) { return fingerprintOf(tx, x.Path()) })
	if err != nil {
		return err
	}
	if x.file.Update(func(tx *boltfile.Tx) error { return s.putSeal(tx, subject) }) != nil {
		s.trusted.Store(subject, true)
	}
	return nil
}

// seal trusts a new session, which is about to move to path.
func (s *Store) seal(tx *boltfile.Tx, path string) error {
	subject, err := fingerprintOf(tx, path)
	if err != nil {
		return err
	}
	return s.putSeal(tx, subject)
}

func (s *Store) putSeal(tx *boltfile.Tx, subject fingerprint) error {
	if key, err := ensureSealKey(); err == nil {
		return tx.PutBytes(sealsBucket, sealOf(key, subject), nil)
	}
	s.trusted.Store(subject, true)
	return nil
}

func fingerprintOf(tx *boltfile.Tx, path string) (fingerprint, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", realPath(path))
	for _, bucket := range []string{suiteBucket, scriptsBucket} {
		err := tx.Each(bucket, nil, func(key, data []byte) error {
			fmt.Fprintf(hash, "%s %q %d:", bucket, key, len(data))
			hash.Write(data)
			return nil
		})
		if err != nil {
			return fingerprint{}, err
		}
	}
	return fingerprint(hash.Sum(nil)), nil
}

func sealOf(key []byte, subject fingerprint) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(subject[:])
	return mac.Sum(nil)
}

func sealKeyPath() (string, error) {
	dir, err := os.UserConfigDir()
	return filepath.Join(dir, "audition", "trust.key"), err
}

func readSealKey() ([]byte, error) {
	path, err := sealKeyPath()
	if err != nil {
		return nil, err
	}
	key, err := os.ReadFile(path)
	if err == nil && len(key) < len(rand.Text()) {
		return nil, fmt.Errorf("%s is too short for a key", path)
	}
	return key, err
}

func ensureSealKey() ([]byte, error) {
	if key, err := readSealKey(); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	path, err := sealKeyPath()
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	draft := path + "." + newID()
	defer os.Remove(draft)
	if err := os.WriteFile(draft, []byte(rand.Text()), 0o600); err != nil {
		return nil, err
	}
	// A link never replaces a file, so processes that start together end up with one key.
	if err := os.Link(draft, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return readSealKey()
}
