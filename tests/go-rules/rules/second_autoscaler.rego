package rule

deny contains message if {
	ours := input.object.spec.scaleTargetRef
	some other in data.autoscalers
	other.spec.scaleTargetRef.name == ours.name
	other.spec.scaleTargetRef.kind == ours.kind
	split(other.spec.scaleTargetRef.apiVersion, "/")[0] == split(ours.apiVersion, "/")[0]
	other.metadata.name != input.object.metadata.name
	not other.metadata.deletionTimestamp
	message := sprintf("%s is already scaled by %s", [ours.name, other.metadata.name])
}
