#include "io/png.h"

#include <arpa/inet.h>
#include <string.h>
#include <zlib.h>

#include "base/arena.h"
#include "rtc/text.h"

enum { INDEXED_COLOUR = 3, FILTER_UP = 2 };

static void add_chunk(cs_text_t *png, const char type[4], const void *bytes, size_t size)
{
  const uint32_t length = htonl((uint32_t)size);
  const uint32_t checksum = htonl((uint32_t)crc32_z(crc32_z(0, (const Bytef *)type, 4), bytes, size));
  cs_text_append(png, &length, sizeof length);
  cs_text_append(png, type, 4);
  cs_text_append(png, bytes, size);
  cs_text_append(png, &checksum, sizeof checksum);
}

static cs_status_t add_pixels(cs_text_t *png, int width, int height, const uint8_t pixels[])
{
  CS_SCRATCH(scratch, NULL);
  const uLong size = (uLong)(width + 1) * (uLong)height;
  uLongf packed_size = compressBound(size);
  uint8_t *rows, *packed;
  CS_NEW(&scratch, rows, size);
  CS_NEW(&scratch, packed, packed_size);
  for (int row = 0, i = 0, at = 0; row < height; row++) {
    rows[at++] = FILTER_UP;
    for (int column = 0; column < width; column++, i++)
      rows[at++] = (uint8_t)(pixels[i] - (row > 0 ? pixels[i - width] : 0));
  }
  png->failed |= compress2(packed, &packed_size, rows, size, Z_BEST_SPEED) != Z_OK;
  add_chunk(png, "IDAT", packed, packed_size);
  return CS_OK;
}

static void put_base64(FILE *file, const uint8_t bytes[], size_t size)
{
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (size_t i = 0; i < size; i += 3) {
    uint32_t bits = 0;
    for (size_t k = i; k < i + 3; k++)
      bits = bits << 8 | (k < size ? bytes[k] : 0U);
    for (size_t k = 0; k < 4; k++)
      putc_unlocked(i + k <= size ? digits[bits >> (18 - 6 * k) & 63] : '=', file);
  }
}

cs_status_t cs_put_png(FILE *file, int width, int height, const uint8_t pixels[], const cs_colour_t palette[256])
{
  const uint32_t extent[2] = {htonl((uint32_t)width), htonl((uint32_t)height)};
  uint8_t header[13] = {[8] = 8, INDEXED_COLOUR};
  memcpy(header, extent, sizeof extent);
  CS_TEXT(png);
  cs_text_print(&png, "\x89PNG\r\n\x1a\n");
  add_chunk(&png, "IHDR", header, sizeof header);
  add_chunk(&png, "PLTE", palette, 256 * sizeof *palette);
  add_chunk(&png, "tRNS", &(uint8_t){0}, 1);
  CS_TRY(add_pixels(&png, width, height, pixels));
  add_chunk(&png, "IEND", "", 0);
  CS_TRY(cs_text_status(&png));
  fputs("data:image/png;base64,", file);
  put_base64(file, (const uint8_t *)png.data, png.size);
  return CS_OK;
}
