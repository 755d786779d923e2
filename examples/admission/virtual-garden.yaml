# For Gardener's virtual garden, which has the Shoots but runs no pods. It sends them to the policy
# reckon-gardener-garden of policy.yaml, which Kubewarden serves in the runtime cluster.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: reckon
webhooks:
  - name: shoots.reckon.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    timeoutSeconds: 5
    clientConfig:
      url: https://policy-server-default.kubewarden.svc/validate/clusterwide-reckon-gardener-garden
      # In the runtime cluster: kubectl get secret -n kubewarden kubewarden-ca -o jsonpath='{.data.ca\.crt}'
      caBundle: CA_BUNDLE
    rules:
      - apiGroups: [core.gardener.cloud]
        apiVersions: [v1beta1]
        resources: [shoots]
        operations: [CREATE, UPDATE]
