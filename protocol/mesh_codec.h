// A mesh's vertices and faces, compressed without loss.
#pragma once

#include "collision/geometry.h"
#include "stream.h"

// No coded byte holds more vertices or faces than this, which bounds what a short message can claim.
enum { MESH_ITEMS_PER_BYTE_MAX = 256 };

// What it has learnt of the meshes so far. One level's meshes share one.
typedef struct MeshModel MeshModel;

// From malloc.
MeshModel *mesh_model_create(void);

// The counts are known, and a reader's arrays are allocated. A reader must still check what it gets.
void mesh_serialize(Stream *stream, MeshModel *model, Geometry *geometry);
