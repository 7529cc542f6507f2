package files

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

// Content writes what a file is to hold.
type Content = func(io.Writer) error

// Holding is the Content of a file whose text is already known.
func Holding[T string | []byte](text T) Content {
	return func(w io.Writer) error {
		_, err := w.Write([]byte(text))
		return err
	}
}

// Replace makes a file appear whole or not at all, in place of any other at its path.
// Fill creates the file at draft, which is beside it.
func Replace(path string, fill func(draft string) error) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	draft := filepath.Join(dir, ".draft-"+rand.Text())
	defer os.Remove(draft)
	if err := fill(draft); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	if folder, err := os.Open(dir); err == nil {
		_ = folder.Sync() // not every system can sync a folder
		folder.Close()
	}
	return nil
}

// Write writes a file that a user has named. If that fails, an earlier file of that name stays whole.
// It follows a link, keeps the file's mode, and refuses a read-only file.
func Write(path string, content Content) error {
	err := write(path, content)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}

// namesOpenFile matches paths such as /dev/stdout. The shell holds that file open, so it must not be swapped for another.
var namesOpenFile = regexp.MustCompile(`^/(dev/std|dev/fd/|proc/)`)

func write(path string, content Content) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return Replace(path, func(draft string) error { return Create(draft, content) })
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || namesOpenFile.MatchString(path) {
		return writeInPlace(path, content) // a pipe, a device, or a link to a file that is yet to be made
	}
	path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	// A rename would replace even a read-only file.
	existing, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	existing.Close()
	err = Replace(path, func(draft string) error {
		if err := create(draft, content, info.Mode()); err != nil {
			return err
		}
		_ = os.Chmod(draft, info.Mode()) // not every file system has modes
		return nil
	})
	// A read-only folder takes no draft, and a mounted file no rename.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.EBUSY) {
		return writeInPlace(path, content)
	}
	return err
}

// writeInPlace has all of the content before it touches the file.
func writeInPlace(path string, content Content) error {
	var whole bytes.Buffer
	if err := content(&whole); err != nil {
		return err
	}
	return os.WriteFile(path, whole.Bytes(), 0o666)
}

// Create writes a file that must not exist yet. If it does, the error is fs.ErrExist.
func Create(path string, content Content) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return create(path, content, 0o666)
}

func create(path string, content Content, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	err = cmp.Or(content(out), out.Flush(), file.Sync(), file.Close())
	if err != nil {
		os.Remove(path)
	}
	return err
}

// CanWrite says why a file could not be written, even if its folders were made. It leaves nothing behind.
func CanWrite(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	for dir := path; errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		file, err = os.CreateTemp(dir, ".audition-*")
		if err == nil {
			return errors.Join(file.Close(), os.Remove(file.Name()))
		}
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return file.Close()
}

// Same reports whether two paths lead to one file.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
