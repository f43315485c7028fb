"""Starfall: catch the stars and dodge the meteors. An ordinary PyGame script."""

import math
import random

import pygame

WIDTH, HEIGHT = 480, 600
GROUND = HEIGHT - 40
GOLD, EMBER, MINT, WHITE = (255, 214, 92), (255, 110, 74), (110, 235, 200), (240, 240, 255)


def paint_sky() -> pygame.Surface:
    sky = pygame.Surface((WIDTH, HEIGHT))
    night, dusk = pygame.Color(10, 12, 40), pygame.Color(92, 48, 112)
    for y in range(0, HEIGHT, 6):
        sky.fill(night.lerp(dusk, (y / HEIGHT) ** 2), (0, y, WIDTH, 6))
    scatter = random.Random(7)
    for _ in range(60):
        sky.set_at((scatter.randrange(WIDTH), scatter.randrange(GROUND)), (170, 170, 220))
    hills = [(x, GROUND - 34 + 22 * math.sin(x / 60)) for x in range(0, WIDTH + 1, 20)]
    pygame.draw.polygon(sky, (40, 26, 72), [*hills, (WIDTH, HEIGHT), (0, HEIGHT)])
    sky.fill((20, 16, 44), (0, GROUND, WIDTH, HEIGHT - GROUND))
    return sky


def paint_star() -> pygame.Surface:
    image = pygame.Surface((28, 28), pygame.SRCALPHA)
    tips = [pygame.Vector2(0, -6 if i % 2 else -14).rotate(36 * i) for i in range(10)]
    pygame.draw.polygon(image, GOLD, [tip + pygame.Vector2(14, 14) for tip in tips])
    return image


def paint_meteor() -> pygame.Surface:
    image = pygame.Surface((32, 48), pygame.SRCALPHA)
    pygame.draw.polygon(image, (*EMBER, 130), [(16, 0), (31, 30), (1, 30)])
    pygame.draw.circle(image, EMBER, (16, 32), 16)
    pygame.draw.circle(image, (96, 52, 60), (16, 33), 12)
    pygame.draw.circle(image, (66, 36, 48), (12, 30), 4)
    return image


def paint_cart() -> pygame.Surface:
    image = pygame.Surface((60, 32), pygame.SRCALPHA)
    pygame.draw.polygon(image, MINT, [(0, 0), (59, 0), (51, 24), (8, 24)])
    pygame.draw.rect(image, WHITE, (0, 0, 60, 4), border_radius=2)
    for x in (16, 44):
        pygame.draw.circle(image, WHITE, (x, 26), 6)
    return image


class Cart(pygame.sprite.Sprite):
    def __init__(self) -> None:
        super().__init__()
        self.image = paint_cart()
        self.rect = self.image.get_rect(midbottom=(WIDTH // 2, GROUND))

    def update(self) -> None:
        keys = pygame.key.get_pressed()
        self.rect.x += 6 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
        self.rect.clamp_ip((0, 0, WIDTH, HEIGHT))


class Falling(pygame.sprite.Sprite):
    def __init__(self, image: pygame.Surface, speed: int) -> None:
        super().__init__()
        self.image = image
        self.rect = image.get_rect(midbottom=(random.randint(16, WIDTH - 16), 0))
        self.speed = speed

    def update(self) -> None:
        self.rect.y += self.speed
        if self.rect.bottom > GROUND:
            self.kill()


class Star(Falling):
    def __init__(self) -> None:
        super().__init__(paint_star(), random.randint(3, 5))


class Meteor(Falling):
    def __init__(self, score: int) -> None:
        super().__init__(paint_meteor(), random.randint(4, 7) + score // 25)


class Game:
    def __init__(self) -> None:
        self.cart = Cart()
        self.sprites = pygame.sprite.Group(self.cart)
        self.score = 0
        self.over = False

    def update(self) -> None:
        if random.random() < 0.03:
            self.sprites.add(Star())
        if random.random() < 0.025 + self.score / 4000:
            self.sprites.add(Meteor(self.score))
        self.sprites.update()
        for sprite in pygame.sprite.spritecollide(self.cart, self.sprites, False):
            if isinstance(sprite, Star):
                self.score += 1
                sprite.kill()
            elif isinstance(sprite, Meteor):
                self.over = True


def write(screen: pygame.Surface, text: str, size: int, color: tuple[int, ...], y: int) -> None:
    image = pygame.font.Font(None, size).render(text, True, color)
    screen.blit(image, image.get_rect(center=(WIDTH // 2, y)))


def main() -> None:
    pygame.init()
    screen = pygame.display.set_mode((WIDTH, HEIGHT))
    pygame.display.set_caption("Starfall")
    clock = pygame.time.Clock()
    sky = paint_sky()
    game = None
    while True:
        for event in pygame.event.get():
            key = event.key if event.type == pygame.KEYDOWN else None
            if event.type == pygame.QUIT or key == pygame.K_ESCAPE:
                return
            if key == pygame.K_SPACE and (game is None or game.over):
                game = Game()

        screen.blit(sky, (0, 0))
        if game is None:
            write(screen, "STARFALL", 84, GOLD, 220)
            write(screen, "Arrow keys: catch stars, dodge meteors", 28, WHITE, 290)
            write(screen, "Press SPACE to start", 32, MINT, 360)
        else:
            if not game.over:
                game.update()
            game.sprites.draw(screen)
            write(screen, f"Score: {game.score}", 36, WHITE, 30)
            if game.over:
                write(screen, "GAME OVER", 72, EMBER, 250)
                write(screen, "Press SPACE to play again", 30, WHITE, 310)
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main()
    pygame.quit()
