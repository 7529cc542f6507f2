package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"audition/engine"
	"audition/engine/eval"
	"audition/internal/files"
	"audition/internal/function"
	"audition/internal/starter"
)

// StarterFile is where a starter suite goes unless the user names another file.
const StarterFile = "audition.yaml"

// Init writes a starter suite. It never replaces a file.
func (a *App) Init(path string) error {
	env, err := files.EnvFor(filepath.Dir(path))
	if err != nil {
		return err
	}
	return createSuite(path, starter.ForDemo(starterJudge(env.Lookup)))
}

// InitResult describes the suite that was written for a running bot.
type InitResult struct {
	File     string `json:"file"`
	Protocol string `json:"protocol,omitempty"`
	// Function is set for an agent in Python, and Providers are those that it called.
	Function  string   `json:"function,omitempty"`
	Providers []string `json:"providers,omitempty"`
	Reply     string   `json:"reply"`
	Judge     string   `json:"judge"`
	// Variables names what was added to EnvFile.
	Variables []string `json:"variables,omitempty"`
	EnvFile   string   `json:"env_file,omitempty"`
	Notes     []string `json:"notes,omitempty"`
}

// InitFor says hello to a running bot, and writes a suite for it, with its credentials in the .env beside that. It never replaces a file.
func (a *App) InitFor(ctx context.Context, path string, lead starter.Lead) (result *InitResult, err error) {
	if _, err := os.Lstat(path); err == nil {
		return nil, alreadyExists(path)
	}
	env, err := files.EnvFor(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	lead.Env, lead.EnvFiles = env.Lookup, env.Files
	lead.Function, _ = function.Parse(lead.URL)
	bot, err := engine.Discover(ctx, &lead)
	if err != nil {
		return nil, err
	}
	if lead.Function != "" {
		bot.Dir = workingFolderFrom(filepath.Dir(path))
	}
	result = &InitResult{File: path, Function: bot.Python, Providers: bot.Tap, Protocol: bot.Protocol, Reply: bot.Reply, Judge: starterJudge(lead.Env), Notes: bot.Notes}
	text, err := starter.ForBot(bot, result.Judge)
	if err != nil {
		return nil, err
	}
	if err := createSuite(path, text); err != nil {
		return nil, err
	}
	if len(bot.Secrets) > 0 {
		result.EnvFile, result.Variables = filepath.Join(filepath.Dir(path), ".env"), slices.Sorted(maps.Keys(bot.Secrets))
		if err := files.AddToEnv(result.EnvFile, bot.Secrets); err != nil {
			return nil, errors.Join(err, os.Remove(path))
		}
	}
	return result, nil
}

// workingFolderFrom gives the way to this process's folder from another, or "" if they are the same.
func workingFolderFrom(folder string) string {
	from, _ := filepath.Abs(folder) // without a working folder, the function would not have been found
	here, _ := filepath.Abs(".")
	way, err := filepath.Rel(from, here)
	switch {
	case err != nil:
		return here
	case way == ".":
		return ""
	}
	return filepath.ToSlash(way)
}

func createSuite(path, text string) error {
	err := files.Create(path, files.Holding(text))
	if errors.Is(err, fs.ErrExist) {
		return alreadyExists(path)
	}
	return err
}

func alreadyExists(path string) error {
	return fmt.Errorf("%s already exists; run it, or name another file: audition init FILE", path)
}

// starterJudge is the first provider whose key is set, or else the offline judge.
func starterJudge(env func(string) (string, bool)) string {
	return append(engine.ProvidersWithKeys(env), eval.Offline)[0]
}
