package gateway

import (
	"raftarium/engine/internal/client"
	"raftarium/engine/internal/rpcerr"
)

// httpStatus is the status that the gateway gives for one of gRPC's codes.
func (g Gateway) httpStatus(code rpcerr.Code) int {
	switch code {
	case rpcerr.FailedPrecondition:
		if g.before("3.5.0") {
			return client.StatusPreconditionFailed
		}
		return client.StatusBadRequest
	case rpcerr.InvalidArgument, rpcerr.OutOfRange:
		return client.StatusBadRequest
	case rpcerr.Unauthenticated:
		return client.StatusUnauthorized
	case rpcerr.PermissionDenied:
		return client.StatusForbidden
	case rpcerr.NotFound:
		return client.StatusNotFound
	case rpcerr.AlreadyExists, rpcerr.Aborted:
		return client.StatusConflict
	case rpcerr.ResourceExhausted:
		return client.StatusTooManyRequests
	case rpcerr.Unimplemented:
		return client.StatusNotImplemented
	case rpcerr.Unavailable:
		return client.StatusServiceUnavailable
	case rpcerr.DeadlineExceeded:
		return client.StatusGatewayTimeout
	default:
		return client.StatusServerError
	}
}

// These are the shapes of an error: that of today, and those of 3.5, of 3.4, and of a stream in either.
type (
	statusMessage struct {
		Code    rpcerr.Code `json:"code"`
		Message string      `json:"message"`
	}
	statusMessage35 struct {
		Error string `json:"error"`
		statusMessage
	}
	statusMessage34 struct {
		Error   string      `json:"error"`
		Message string      `json:"message"`
		Code    rpcerr.Code `json:"code"`
	}
	legacyStreamStatus struct {
		Code       rpcerr.Code `json:"grpc_code"`
		HTTPCode   int         `json:"http_code"`
		Message    string      `json:"message"`
		HTTPStatus string      `json:"http_status"`
	}
)

func (g Gateway) errorResponse(err error) client.HTTPResponse {
	status := rpcerr.Of(err)
	var message any = statusMessage{status.Code, status.Message}
	switch {
	case g.isLegacy() && g.before("3.5.0"):
		message = statusMessage34{status.Message, status.Message, status.Code}
	case g.isLegacy():
		message = statusMessage35{status.Message, statusMessage{status.Code, status.Message}}
	}
	response := client.Respond(g.httpStatus(status.Code), client.JSON, g.marshal(message))
	if status.Code == rpcerr.Unauthenticated && !g.isLegacy() {
		response.Header.Add("Www-Authenticate", status.Message)
	}
	return response
}

// errorLine is the last line of a stream that an error ends.
func (g Gateway) errorLine(err error) string {
	status := rpcerr.Of(err)
	var message any = statusMessage{status.Code, status.Message}
	if g.isLegacy() {
		code := g.httpStatus(status.Code)
		message = legacyStreamStatus{status.Code, code, status.Message, client.StatusText(code)}
	}
	return `{"error":` + g.marshal(message) + "}\n"
}

// routingError answers a request that no route takes.
func (g Gateway) routingError(code rpcerr.Code, status int) client.HTTPResponse {
	if g.isLegacy() {
		return client.RespondText(status, client.StatusText(status))
	}
	return g.errorResponse(rpcerr.Errorf(code, "%s", client.StatusText(status)))
}
