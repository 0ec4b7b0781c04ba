/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/extract/progress.h"

#include <stdio.h>
#include <unistd.h>

#define BAR "####################"
#define BAR_WIDTH ((int) sizeof BAR - 1)
#define REDRAW_US 200000
#define ERASE_LINE "\r\033[K"

struct Progress {
  const char *unit;
  gboolean verbose, has_bar;
  gint64 start;

  GMutex lock;
  int videos, extracted, skipped, failed;
  double under_way; /* the shares of unfinished videos */
  gint64 written, published;
  gint64 drawn_at;
};

Progress *
progress_new (const Options *options, int videos)
{
  Progress *self = g_new0 (Progress, 1);

  self->unit = options->step ? "flows" : "frames";
  self->verbose = options->verbose;
  self->has_bar = isatty (STDERR_FILENO) && g_strcmp0 (g_getenv ("TERM"), "dumb") != 0;
  self->start = g_get_monotonic_time ();
  self->videos = videos;
  g_mutex_init (&self->lock);
  return self;
}

static double
seconds (const Progress *self)
{
  return (double) MAX (g_get_monotonic_time () - self->start, 1) / G_USEC_PER_SEC;
}

static void
draw (Progress *self)
{
  if (!self->has_bar || g_get_monotonic_time () - self->drawn_at < REDRAW_US)
    return;
  self->drawn_at = g_get_monotonic_time ();

  /* Skipped and failed videos take next to no time, so they say nothing about the pace. */
  int over = self->extracted + self->skipped + self->failed;
  double worked = self->extracted + self->under_way;
  double done = MIN ((over + self->under_way) / self->videos, 1);
  int left = (int) MIN (seconds (self) * (1 - done) * self->videos / MAX (worked, 1e-9), G_MAXINT);
  g_autofree char *time = worked < 1e-6
      ? g_strdup ("?")
      : g_strdup_printf ("%d:%02d:%02d", left / 3600, left / 60 % 60, left % 60);

  fprintf (stderr, ERASE_LINE "[%-*.*s] %3d%%  %d/%d videos  %.0f %s/s  %s left", BAR_WIDTH,
      (int) (done * BAR_WIDTH), BAR, (int) (done * 100), over, self->videos,
      (double) self->written / seconds (self), self->unit, time);
}

static void
erase (Progress *self)
{
  if (self->has_bar)
    fputs (ERASE_LINE, stderr);
  self->drawn_at = 0;
}

void
progress_advance (Progress *self, double share)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->under_way += share;
  self->written++;
  draw (self);
}

void
progress_retract (Progress *self, double shares)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->under_way -= shares;
}

void
progress_extracted (Progress *self, const Video *video, int count, const char *where)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->extracted++;
  self->published += count;
  if (self->verbose || count == 0) {
    erase (self);
    printf ("%s: %d %s, %s\n", video->path, count, self->unit,
        count ? where : "as it has no more frames than the step");
  }
  draw (self);
}

void
progress_warn (Progress *self, const Video *video, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  erase (self);
  fprintf (stderr, "cuv-extract: %s: Warning: %s.\n", video->path, error->message);
  draw (self);
}

void
progress_skipped (Progress *self, const Video *video)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->skipped++;
  if (self->verbose) {
    erase (self);
    printf ("%s: already done\n", video->path);
  }
  draw (self);
}

void
progress_failed (Progress *self, const Video *video, const GError *error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->failed++;
  erase (self);
  fprintf (stderr, "cuv-extract: %s: %s.\n", video->path, error->message);
  draw (self);
}

int
progress_finish (Progress *self)
{
  int failed = self->failed, left = self->videos - self->extracted - self->skipped - failed;

  erase (self);
  printf (
      "Videos: %d extracted, %d already done, %d failed", self->extracted, self->skipped, failed);
  if (left)
    printf (", %d left", left);
  printf (". %" G_GINT64_FORMAT " %s in %.2f s, %.0f a second.\n", self->published, self->unit,
      seconds (self), (double) self->published / seconds (self));

  g_mutex_clear (&self->lock);
  g_free (self);
  return failed;
}
