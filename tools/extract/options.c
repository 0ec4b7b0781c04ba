/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/options.h"

#include <math.h>
#include <string.h>

#include "tools/extract/error.h"

#define MAX_SIDE 16384
#define MAX_STEP 256 /* as many decoded frames are held */
#define MAX_JOBS 256

static const char *const algorithms[] = { "tvl1", NULL };
static const char *const types[] = { "jpg", "flo", "npy", NULL };
static const char *const qualities[] = { "fast", "balanced", "accurate", "opencv", NULL };

static const char *const aliases[][2] = {
  { "newWidth", "nw" },
  { "newHeight", "nh" },
  { "newShort", "ns" },
  { "classFolder", "cf" },
  { "inputFrames", "if" },
  { "saveType", "st" },
};

/* denseflow takes any name of an option after one dash or two, as in -ns=256 and --b=20. */
static char *
respell (const char *arg, const GOptionEntry *entries)
{
  if (arg[0] != '-')
    return g_strdup (arg);

  /* GLib also lacks getopt's -j4. */
  if (g_ascii_isalpha (arg[1]) && g_ascii_isdigit (arg[2])) {
    g_autofree char *spelled = g_strdup_printf ("-%c=%s", arg[1], arg + 2);

    return respell (spelled, entries);
  }

  const char *start = arg + (arg[1] == '-' ? 2 : 1), *value = start + strcspn (start, "=");
  g_autofree char *typed = g_strndup (start, value - start);
  const char *name = typed;

  for (guint i = 0; i < G_N_ELEMENTS (aliases); i++) {
    if (g_str_equal (typed, aliases[i][0]))
      name = aliases[i][1];
  }
  for (const GOptionEntry *entry = entries; entry->long_name; entry++) {
    if (!g_str_equal (name, entry->long_name) &&
        !g_str_equal (name, ((char[]){ entry->short_name ?: '=', '\0' })))
      continue;
    /* GLib would take --force=false for --force. This leaves it an unknown option. */
    if (entry->arg == G_OPTION_ARG_NONE && *value && !g_str_equal (value, "=true"))
      return g_strconcat ("--", typed, " ", value + 1, NULL);
    return g_strconcat ("--", entry->long_name, value, NULL);
  }
  return g_strdup (arg);
}

/* The index of @name, or -1. */
static int
choose (const char *what, const char *name, const char *const *choices, GError **error)
{
  for (int i = 0; choices[i]; i++) {
    if (g_str_equal (name, choices[i]))
      return i;
  }

  g_autofree char *list = g_strjoinv (", ", (char **) choices);
  g_set_error (error, EXTRACT_ERROR, EXTRACT_ERROR_FAILED,
      "The %s \"%s\" is not supported. Choose from: %s", what, name, list);
  return -1;
}

static gboolean
check_range (const char *name, int value, int least, int most, GError **error)
{
  return (value >= least && value <= most) ||
      FAIL (error, "%s is %d, but must be from %d to %d", name, value, least, most);
}

static gboolean
parse_shard (Options *self, const char *text, GError **error)
{
  g_auto (GStrv) parts = g_strsplit (text, "/", -1);
  guint64 index, count;

  if (g_strv_length (parts) != 2 ||
      !g_ascii_string_to_unsigned (parts[1], 10, 1, G_MAXINT, &count, NULL) ||
      !g_ascii_string_to_unsigned (parts[0], 10, 0, count - 1, &index, NULL))
    return FAIL (error, "--shard is \"%s\", but must be I/N, with I from 0 to N-1", text);
  self->shard = (int) index;
  self->shards = (int) count;
  return TRUE;
}

static gboolean
check (const Options *self, GError **error)
{
  if (!*self->output)
    return FAIL (error, "The output folder's name is empty. Give one with -o");
  if (self->short_side && (self->width || self->height))
    return FAIL (error, "Give either --ns, or --nw and --nh");
  if (self->step == 0 && self->type != SAVE_JPG)
    return FAIL (
        error, "--st=%s holds flow, but a step of 0 writes the frames. Add -s=1", self->extension);

  return check_range ("--step", self->step, -MAX_STEP, MAX_STEP, error) &&
      check_range ("--bound", self->bound, 1, MAX_SIDE, error) &&
      check_range ("--nw", self->width, 0, MAX_SIDE, error) &&
      check_range ("--nh", self->height, 0, MAX_SIDE, error) &&
      check_range ("--ns", self->short_side, 0, MAX_SIDE, error) &&
      check_range ("--jobs", self->jobs, 0, MAX_JOBS, error);
}

gboolean
options_parse (Options *self, char **argv, GError **error)
{
  g_autofree char *algorithm = NULL, *type = NULL, *quality = NULL, *shard = NULL;
  g_auto (GStrv) inputs = NULL, args = g_new0 (char *, g_strv_length (argv) + 1);
  const GOptionEntry entries[] = {
    { "outputDir", 'o', 0, G_OPTION_ARG_FILENAME, &self->output, "Where to write (.)", "FOLDER" },
    { "step", 's', 0, G_OPTION_ARG_INT, &self->step,
        "Flow from frame i to frame i+N; 0 writes the frames (0)", "N" },
    { "bound", 'b', 0, G_OPTION_ARG_INT, &self->bound,
        "JPEG levels 0 and 255 are flows of -N and N pixels (32)", "N" },
    { "algorithm", 'a', 0, G_OPTION_ARG_STRING, &algorithm, "There is only one", "tvl1" },
    { "quality", 0, 0, G_OPTION_ARG_STRING, &quality,
        "fast, balanced, accurate, or opencv, which matches denseflow (balanced)", "LEVEL" },
    { "ns", 0, 0, G_OPTION_ARG_INT, &self->short_side,
        "Or --newShort: shrink the short side to N, if it is longer", "N" },
    { "nw", 0, 0, G_OPTION_ARG_INT, &self->width, "Or --newWidth: scale to this width", "N" },
    { "nh", 0, 0, G_OPTION_ARG_INT, &self->height, "Or --newHeight: scale to this height", "N" },
    { "st", 0, 0, G_OPTION_ARG_STRING, &type, "Or --saveType: jpg, flo or npy (jpg)", "TYPE" },
    { "cf", 0, 0, G_OPTION_ARG_NONE, &self->class_folder,
        "Or --classFolder: write a list's CLASS/VIDEO.mp4 to FOLDER/CLASS/VIDEO" },
    { "if", 0, 0, G_OPTION_ARG_NONE, &self->input_frames,
        "Or --inputFrames: every input is a folder of frames" },
    { "force", 'f', 0, G_OPTION_ARG_NONE, &self->force, "Extract finished videos again" },
    { "allow-damage", 0, 0, G_OPTION_ARG_NONE, &self->allow_damage,
        "Take what there is of a video that is damaged or cut short, with a warning" },
    { "no-nvdec", 0, 0, G_OPTION_ARG_NONE, &self->no_nvdec, "Decode every video on the CPU" },
    { "shard", 0, 0, G_OPTION_ARG_STRING, &shard,
        "Take every Nth video of the list, from number I on (0/1)", "I/N" },
    { "jobs", 'j', 0, G_OPTION_ARG_INT, &self->jobs,
        "Videos at once, on all GPUs together (by the cores and GPUs)", "N" },
    { "verbose", 'v', 0, G_OPTION_ARG_NONE, &self->verbose, "Print a line for each video" },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &inputs, NULL,
        "VIDEO|FOLDER|LIST.txt" },
    { NULL },
  };
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);

  *self = (Options){ .bound = 32, .shards = 1 };
  for (int i = 0, literal = FALSE; argv[i]; i++) {
    literal |= g_str_equal (argv[i], "--");
    args[i] = literal ? g_strdup (argv[i]) : respell (argv[i], entries);
  }

  g_option_context_set_summary (context,
      "Extracts TV-L1 optical flow, or frames, from videos. Options and files are denseflow's.");
  g_option_context_set_description (context,
      "Run the same command again to resume. CUDA_VISIBLE_DEVICES chooses the GPUs.\n"
      "Exit status: 0 all done, 1 some videos failed, 2 could not start, 3 could not write.\n");
  g_option_context_add_main_entries (context, entries, NULL);
  if (!g_option_context_parse_strv (context, &args, error))
    return FALSE;
  if (!inputs || g_strv_length (inputs) != 1)
    return FAIL (error, "Give one video, folder of frames or .txt list of them. See --help");

  int type_index, quality_index;
  if (choose ("algorithm", algorithm ?: "tvl1", algorithms, error) < 0 ||
      (type_index = choose ("type", type ?: "jpg", types, error)) < 0 ||
      (quality_index = choose ("quality", quality ?: "balanced", qualities, error)) < 0 ||
      (shard && !parse_shard (self, shard, error)))
    return FALSE;

  self->input = g_strdup (inputs[0]);
  self->output = self->output ?: g_strdup (".");
  self->type = type_index;
  self->extension = types[type_index];
  self->quality = qualities[quality_index];
  return check (self, error);
}

gboolean
options_resize (const Options *self, int *width, int *height)
{
  int new_width = self->width, new_height = self->height;

  if (self->short_side && MIN (*width, *height) > self->short_side)
    *(*width < *height ? &new_width : &new_height) = self->short_side;
  if (!new_width && !new_height)
    return FALSE;

  new_width = new_width ?: (int) lround ((double) *width / *height * new_height);
  new_height = new_height ?: (int) lround ((double) *height / *width * new_width);
  *width = CLAMP (new_width, 1, MAX_SIDE);
  *height = CLAMP (new_height, 1, MAX_SIDE);
  return TRUE;
}

void
options_clear (Options *self)
{
  g_free (self->input);
  g_free (self->output);
}
