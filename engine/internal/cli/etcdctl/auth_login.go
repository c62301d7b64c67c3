package etcdctl

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"raftarium/engine/internal/client"
	"raftarium/engine/internal/password"
	"raftarium/engine/internal/record"
)

// omittedPassword is taken for a new password that a transcript does not show.
var omittedPassword = password.Saved(password.FirstStandIn)

// account is the flags that say whom to log in as.
type account struct {
	user, password, token string
	// prompt asks for the password, if the flags lack it.
	prompt string
	// known is the password once it has been found or asked for. It is no flag's value, so --debug never prints it.
	known *password.Given
}

func (in *invocation) declareLogin(flags *pflag.FlagSet) {
	in.account.prompt = "Password: "
	flags.StringVar(&in.account.user, "user", "", "log in as NAME or NAME:PASSWORD; with no password, it is asked for")
	flags.StringVar(&in.account.password, "password", "", "the password, if --user has only the name")
	flags.StringVar(&in.account.token, "auth-jwt-token", "", "send this token, and do not log in")
	flags.DurationVar(&in.dialTimeout, "dial-timeout", 2*time.Second, "how long to wait for the login")
}

// loginOf returns a login that has no token yet, or nil if the flags name nobody. It asks for a password only once.
func (in *invocation) loginOf(a *account) (*client.Login, error) {
	switch {
	case a.user == "" && a.token == "":
		return nil, nil
	case in.isReal:
		const flags = "--user, --dest-user and --auth-jwt-token"
		return nil, refuse(statusBadFeature, "%s are not supported: %s", flags, noRealAuth)
	case a.token != "":
		return &client.Login{Token: a.token}, nil
	}
	if a.known == nil {
		known, hasPassword := password.Given{Text: a.password}, a.password != ""
		if !hasPassword {
			a.user, known.Text, hasPassword = strings.Cut(a.user, ":")
		}
		if !hasPassword {
			known = in.askPassword(a.prompt, a.user)
		}
		a.known = &known
	}
	if a.user == "" {
		return nil, nil
	}
	return &client.Login{User: a.user, Password: a.known.Text, Origin: a.known.Origin, Timeout: in.dialTimeout}, nil
}

// askPassword prompts for a user's password. If nobody is there to type it, it takes the one that was last set.
func (in *invocation) askPassword(prompt, user string) password.Given {
	in.hintStandIn(in.passwords[user], "that of "+showName(user))
	given, isGiven := in.AskPassword(prompt)
	if isGiven {
		return given
	}
	in.Assume("No password was typed, so the one that etcdctl last set for %s was used.", showName(user))
	return cmp.Or(in.passwords[user], omittedPassword)
}

// askNewPassword prompts twice.
func (in *invocation) askNewPassword(user string) (password.Given, error) {
	given, isGiven := in.AskPassword("Password of " + user + ": ")
	if isGiven && given.Text == "" {
		return given, fail(statusBadArguments, "empty password")
	}
	in.hintStandIn(given, "the one to repeat")
	again, _ := in.AskPassword("Type password of " + user + " again for confirmation: ")
	if given.Text != again.Text {
		return given, fail(statusBadArguments, "given passwords are different")
	}
	if !isGiven {
		in.Assume("No password was typed, so that of %s is %q.", showName(user), omittedPassword.Text)
		return omittedPassword, nil
	}
	return given, nil
}

// hintStandIn tells a person who is about to be asked for a password that a stand-in has taken its place.
func (in *invocation) hintStandIn(wanted password.Given, which string) {
	if wanted.Origin == password.StandIn && in.WouldWaitForTyping() {
		in.Hint("A saved run keeps no password that was typed at a prompt, so %s is %q here.", which, wanted.Text)
	}
}

func showName(name string) string { return record.Brief(record.Display(name)) }

// connectAsNobody is connect for a command that only wants the endpoints, and logs in at each of them later.
func (in *invocation) connectAsNobody() (client.Etcd, error) {
	if err := in.vetFormat(); err != nil {
		return nil, err
	}
	if _, err := in.loginOf(&in.account); err != nil {
		return nil, err
	}
	return in.dialAs(in.Task, in.endpoints, in.ownTLS(), nil)
}

func (in *invocation) ownTLS() client.TLSFiles {
	in.tls.Required = !in.plain
	return in.tls
}

func isLoginError(err error) bool { return errors.As(err, new(client.LoginError)) }

// withLoginStatus is for the few commands that end with another status than usual if they cannot log in.
func withLoginStatus(status int, err error) error {
	if isLoginError(err) {
		return failure{status, err}
	}
	return err
}
