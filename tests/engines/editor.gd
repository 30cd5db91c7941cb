@tool
extends EditorPlugin
## Opens the demo in the editor, reloads the extension under it, and reads the help.

const EXTENSION := "res://addons/grapnel/grapnel.gdextension"


func _ready() -> void:
	await get_tree().create_timer(3).timeout
	EditorInterface.open_scene_from_path("res://main.tscn")
	await get_tree().create_timer(1).timeout
	var client := EditorInterface.get_edited_scene_root().get_node("Client")
	client.set(&"room", "7")
	for i in 3:
		if GDExtensionManager.reload_extension(EXTENSION) != GDExtensionManager.LOAD_STATUS_OK:
			printerr("FAILED: reloading")
		await get_tree().process_frame
	if client.get_class() == "GrapnelClient" and client.get(&"room") == "7" and client.call(&"get_player_id") == 0:
		print("ok reload")
	EditorInterface.get_script_editor().goto_help("class_name:GrapnelClient")
	await get_tree().create_timer(3).timeout
	for page: RichTextLabel in EditorInterface.get_script_editor().find_children("*", "RichTextLabel", true, false):
		if "Holds or releases" in page.get_parsed_text():
			print("ok help")
	get_tree().quit()
