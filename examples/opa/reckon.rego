# Asks reckon-webhook about the AdmissionReview in `input`.
#
# It needs data.reckon_webhook: the `url` of /validate, and a `ca_file` with the webhook's authority.
package reckon

# The AdmissionReview to answer with. For OPA as an admission webhook: `main := data.reckon.review` in package system.
review := {
	"apiVersion": "admission.k8s.io/v1",
	"kind": "AdmissionReview",
	"response": response,
}

# Rego drops a rule whose call fails, and no denial means yes. So only an answer to this very request is passed on, and
# all else is a refusal.
response := reply.body.response if {
	reply.status_code == 200
	reply.body.response.uid == uid
	is_boolean(reply.body.response.allowed)
} else := {
	"uid": uid,
	"allowed": false,
	"status": {"code": 503, "message": sprintf("reckon-webhook gave no review: %s", [cause])},
}

# For a policy that collects messages.
deny contains message if {
	not response.allowed
	message := object.get(response, ["status", "message"], "denied by reckon-webhook")
}

reply := http.send({
	"method": "POST",
	"url": data.reckon_webhook.url,
	"tls_ca_cert_file": data.reckon_webhook.ca_file,
	"headers": {"Content-Type": "application/json"},
	"body": input,
	"force_json_decode": true,
	# Within the 10 s that an API server waits for OPA.
	"timeout": "8s",
	"raise_error": false,
})

default uid := ""

uid := input.request.uid

default cause := "data.reckon_webhook needs a url and a ca_file"

cause := reply.error.message if {
	reply.error
} else := sprintf("it answered %s", [reply.status])
