@tool
class_name FlindersEffect
extends Resource
## Sparks, smoke, a blast or anything else that an effect's file describes.
##
## A file whose name ends in [code].effect.toml[/code] loads as one of these. For a built-in
## effect, make a new one and choose its [member source].

## The name of a built-in effect, or the path of a file.
@export_custom(
	PROPERTY_HINT_ENUM_SUGGESTION,
	(
		"blood,bullet-hole,burst,debris,explosion,flame,rain,rocket,"
		+ "slash,sparks,splat,torch,toy-bits,whirlwind"
	)
)
var source: String = "sparks"
