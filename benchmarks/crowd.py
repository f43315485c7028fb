"""A PyGame script for timing: catch falling sprites. CROWD is "WIDTH HEIGHT SPRITES"."""

import os
import random

import pygame

width, height, count = map(int, os.environ["CROWD"].split())
pygame.init()
screen, clock = pygame.display.set_mode((width, height)), pygame.time.Clock()
drop = pygame.Surface((10, 10))
drop.fill("gold")
drops = [
    pygame.Rect(random.randrange(width), random.randrange(height), 10, 10) for _ in range(count)
]
basket, score = pygame.Rect(width // 2, height - 30, 60, 16), 0

for _ in range(1200):
    pygame.event.pump()
    keys = pygame.key.get_pressed()
    basket.x += 6 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
    basket.clamp_ip(screen.get_rect())
    screen.fill("navy")
    for place in drops:
        place.y += 4
        caught = place.colliderect(basket)
        score += caught
        if caught or place.y > height:
            place.topleft = random.randrange(width), 0
        screen.blit(drop, place)
    pygame.draw.rect(screen, "white", basket)
    pygame.display.flip()
    clock.tick(60)
